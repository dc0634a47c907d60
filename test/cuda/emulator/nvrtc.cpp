// NVRTC by way of g++, with the device.cuh of the folder EMULATOR_SOURCES in place of the one given.
#include <fcntl.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>

#include "emulator.h"

struct _nvrtcProgram {
  std::string name;
  std::map<std::string, std::string> files;
  std::string log, cubin;
};

namespace emulator {
namespace {

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

bool succeeds(const std::vector<std::string>& command, const std::string& log) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Node does not pass on its own standard files, and without any the compiler mixes up its pipes and hangs.
  for (const int file : {STDIN_FILENO, STDOUT_FILENO})
    posix_spawn_file_actions_addopen(&actions, file, "/dev/null", O_RDWR, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child;
  int status = -1;
  if (posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ) == 0)
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  posix_spawn_file_actions_destroy(&actions);
  return status == 0;
}

bool is_known_architecture(const std::string& option) {
  for (const int known : {75, 80, 86, 87, 89, 90, 100, 120})
    if (option == "--gpu-architecture=sm_" + std::to_string(known)) return true;
  return false;
}

nvrtcResult hand_over(nvrtcProgram program, std::string _nvrtcProgram::* field, size_t ending, char* to, size_t* size) {
  if (!live<_nvrtcProgram>.count(program)) return NVRTC_ERROR_INVALID_PROGRAM;
  const std::string& bytes = program->*field;
  if (size) *size = bytes.size() + ending;
  if (to) memcpy(to, bytes.c_str(), bytes.size() + ending);
  return NVRTC_SUCCESS;
}

}  // namespace

}  // namespace emulator

using namespace emulator;

extern "C" {

const char* nvrtcGetErrorString(nvrtcResult) { return "an error in the emulated NVRTC"; }

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = CUDA_VERSION / 1000;
  *minor = CUDA_VERSION % 1000 / 10;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* out, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names) {
  if (!source || !name) return NVRTC_ERROR_INVALID_INPUT;
  const nvrtcProgram program = *out = adopt(new _nvrtcProgram{name, {{name, source}}, "", ""});
  for (int i = 0; i < header_count; i++) program->files[header_names[i]] = headers[i];
  program->files["device.cuh"] = "#include \"" EMULATOR_SOURCES "/device.cuh\"\n";
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char* const* options) {
  if (!live<_nvrtcProgram>.count(program)) return NVRTC_ERROR_INVALID_PROGRAM;
  std::vector<std::string> command = {"g++",
                                      "-O1",
                                      "-pipe",
                                      "-shared",
                                      "-fPIC",
                                      "-fvisibility=hidden",
                                      "-fno-gnu-unique",
                                      "-fno-exceptions",
                                      "-fno-strict-aliasing",
                                      "-fno-math-errno",
                                      "-fsanitize=alignment",
                                      "-fno-sanitize-recover=alignment",
                                      "-nostdinc",
                                      "-nostdlib",
                                      "-Wl,-z,defs"};
  for (const std::string& option : std::vector<std::string>(options, options + option_count)) {
    if (option.rfind("-D", 0) == 0 || option.rfind("--std=", 0) == 0) command.push_back(option);
    else if (!is_known_architecture(option)) return NVRTC_ERROR_INVALID_OPTION;
  }
  std::string folder = std::filesystem::temp_directory_path() / "emulated-nvrtc-XXXXXX";
  if (!mkdtemp(folder.data())) return NVRTC_ERROR_INTERNAL_ERROR;
  for (const auto& [name, text] : program->files) std::ofstream(folder + "/" + name) << text;
  command.insert(command.end(), {"-x", "c++", folder + "/" + program->name, "-o", folder + "/cubin", "-lm", "-lc"});
  const bool compiled = succeeds(command, folder + "/log");
  program->log = contents_of(folder + "/log");
  program->cubin = contents_of(folder + "/cubin");
  std::filesystem::remove_all(folder);
  return compiled ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram p, size_t* size) {
  return hand_over(p, &_nvrtcProgram::log, 1, nullptr, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram p, char* to) { return hand_over(p, &_nvrtcProgram::log, 1, to, nullptr); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram p, size_t* size) {
  return hand_over(p, &_nvrtcProgram::cubin, 0, nullptr, size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram p, char* to) { return hand_over(p, &_nvrtcProgram::cubin, 0, to, nullptr); }

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (!live<_nvrtcProgram>.count(*program)) return NVRTC_ERROR_INVALID_PROGRAM;
  destroy(*program);
  *program = nullptr;
  return NVRTC_SUCCESS;
}
}

/** Where NVIDIA's libraries may be. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const WINDOWS = process.platform === "win32";

export const DRIVER_FILE = WINDOWS ? "nvcuda.dll" : "libcuda.so.1";

/** For CUDA's major version 12 or 13. */
export const LIBRARY_FILES = {
  nvrtc: (major: number): string => (WINDOWS ? `nvrtc64_${major}0_0.dll` : `libnvrtc.so.${major}`),
  cublasLt: (major: number): string => (WINDOWS ? `cublasLt64_${major}.dll` : `libcublasLt.so.${major}`),
};

const PIP_PACKAGES: Readonly<Record<number, string>> = {
  12: "nvidia-cuda-nvrtc-cu12 nvidia-cublas-cu12",
  13: '"nvidia-cuda-nvrtc==13.*" "nvidia-cublas==13.*"',
};

export function howToGetLibraries(major: number): string {
  const conda = `conda install -c conda-forge cuda-nvrtc libcublas cuda-version=${major}`;
  return `run \`pip install ${PIP_PACKAGES[major]}\` or \`${conda}\`, or name their folder in DRAGOMAN_CUDA_PATH`;
}

export const namesIn = (folder: string): string[] => {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
};

const LIBRARY_SUBFOLDERS = WINDOWS ? ["", "bin", "bin/x64", "bin/x86_64", "Library/bin"] : ["", "lib64", "lib"];

const within = (root: string): string[] => LIBRARY_SUBFOLDERS.map((subfolder) => join(root, subfolder));

/** The folders that the user has named. */
export function chosenFolders(): string[] {
  return (process.env.DRAGOMAN_CUDA_PATH ?? "").split(delimiter).filter(Boolean).flatMap(within);
}

/** Where the Python on the PATH keeps its packages. Python is only asked: nothing of Dragoman's runs in it. */
function pythonFolders(): string[] {
  const script = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";
  try {
    const options = { encoding: "utf8", timeout: 10_000, stdio: "pipe" } as const;
    return execFileSync(WINDOWS ? "python" : "python3", ["-I", "-c", script], options)
      .trim()
      .split(/\r?\n/);
  } catch {
    return [];
  }
}

/** pip puts each library in site-packages/nvidia/<name>/lib, or for CUDA 13 all in nvidia/cu13/lib. */
function pipFolders(sitePackages: string): string[] {
  const nvidia = join(sitePackages, "nvidia");
  return namesIn(nvidia).flatMap((name) => within(join(nvidia, name)));
}

function environmentFolders(prefix: string): string[] {
  const versions = namesIn(join(prefix, "lib")).filter((name) => name.startsWith("python"));
  const sites = WINDOWS ? ["Lib"] : versions.map((version) => join("lib", version));
  return [...within(prefix), ...sites.flatMap((site) => pipFolders(join(prefix, site, "site-packages")))];
}

/** Paths to try for a library, best first. The bare name leaves the search to the system's loader. */
export function* candidatesFor(file: string): Generator<string> {
  const { CUDA_HOME, CUDA_PATH, CONDA_PREFIX, VIRTUAL_ENV } = process.env;
  const present = (folders: string[]): string[] => folders.map((folder) => join(folder, file)).filter(existsSync);
  const toolkits = namesIn("/usr/local").filter((name) => name.startsWith("cuda"));
  yield* present(chosenFolders());
  for (const prefix of [CUDA_HOME, CUDA_PATH, CONDA_PREFIX, VIRTUAL_ENV])
    if (prefix) yield* present(environmentFolders(prefix));
  yield* present([...toolkits.map((name) => join("/usr/local", name)), "/opt/cuda"].flatMap(within));
  yield file;
  yield* present(pythonFolders().flatMap(pipFolders));
}

/** Where NVIDIA's libraries may be. */
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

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

const within = (root: string): string[] => LIBRARY_SUBFOLDERS.map((subfolder) => resolve(root, subfolder));

/** The folders that the user has named: each holds libraries, or is a toolkit or an environment. */
export function chosenFolders(): string[] {
  return (process.env.DRAGOMAN_CUDA_PATH ?? "").split(delimiter).filter(Boolean).flatMap(environmentFolders);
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

/** The default toolkit, and then the newest first, since an old NVRTC does not know a new GPU. */
export function toolkitsIn(folder: string): string[] {
  const versions = namesIn(folder).filter((name) => name.startsWith("cuda-"));
  versions.sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return ["cuda", ...versions].map((name) => join(folder, name));
}

const present = (folders: string[], file: string): string[] =>
  folders.map((folder) => join(folder, file)).filter(existsSync);

/**
 * Paths to try for a library, best first. `files` are its versions, best first, but any version in a folder that the
 * user has named comes before them all. A bare name leaves the search to the system's loader.
 */
export function* candidatesFor(files: readonly string[]): Generator<string> {
  const { CUDA_HOME, CUDA_PATH, CONDA_PREFIX, VIRTUAL_ENV } = process.env;
  for (const file of files) yield* present(chosenFolders(), file);
  const folders = [
    ...[CUDA_HOME, CUDA_PATH, CONDA_PREFIX, VIRTUAL_ENV].flatMap((prefix) =>
      prefix ? environmentFolders(prefix) : [],
    ),
    ...[...toolkitsIn("/usr/local"), "/opt/cuda"].flatMap(within),
  ];
  let ofPython: string[] | undefined;
  for (const file of files) {
    yield* present(folders, file);
    yield file;
    ofPython ??= pythonFolders().flatMap(pipFolders);
    yield* present(ofPython, file);
  }
}

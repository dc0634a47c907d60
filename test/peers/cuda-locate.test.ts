import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { afterEach, describe, expect, it, type TestContext, vi } from "vitest";
import { candidatesFor, DRIVER_FILE, toolkitsIn } from "../../src/backends/cuda/locate.ts";
import { run } from "../support/cli.ts";
import { emulatedCudaEnvironment } from "../support/cuda.ts";
import { scratchFolder } from "../support/folders.ts";
import { need } from "../support/peers.ts";

const MODEL = fileURLToPath(new URL("../fixtures/format-1/run", import.meta.url));
const [NEW, OLD] = ["libnvrtc.so.13", "libnvrtc.so.12"];

afterEach(() => vi.unstubAllEnvs());

function makeFile(path: string, text = ""): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

/** Names no environment, and puts a Python on the PATH whose packages are in `root`/site. */
function bareMachine(context: TestContext): string {
  need(context, process.platform === "linux", "the layouts are those of Linux");
  const root = scratchFolder();
  for (const name of ["DRAGOMAN_CUDA_PATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"])
    vi.stubEnv(name, "");
  makeFile(join(root, "bin/python3"), `#!/bin/sh\necho '${root}/site'\n`);
  vi.stubEnv("PATH", join(root, "bin") + delimiter + process.env.PATH);
  return root;
}

describe("the search for a library", () => {
  const foundIn = (root: string): string[] => [...candidatesFor([NEW, OLD])].filter((path) => path.startsWith(root));

  it.for([
    ["CUDA_HOME", `lib64/${NEW}`],
    ["CUDA_PATH", `lib64/${OLD}`],
    ["CONDA_PREFIX", `lib/${NEW}`],
    ["CONDA_PREFIX", `lib/python3.12/site-packages/nvidia/cu13/lib/${NEW}`],
    ["VIRTUAL_ENV", `lib/python3.10/site-packages/nvidia/cuda_nvrtc/lib/${OLD}`],
    ["DRAGOMAN_CUDA_PATH", NEW],
    ["DRAGOMAN_CUDA_PATH", `lib64/${NEW}`],
    ["DRAGOMAN_CUDA_PATH", `lib/python3.12/site-packages/nvidia/cu13/lib/${NEW}`],
  ])("looks in %s for %s", ([variable, place], context) => {
    const root = bareMachine(context);
    const path = makeFile(join(root, "prefix", place));
    expect(foundIn(root)).toEqual([]);
    vi.stubEnv(variable, join(root, "prefix"));
    expect(foundIn(root)).toEqual([path]);
  });

  it("takes the named folders first, and then the newest version wherever it is", (context) => {
    const root = bareMachine(context);
    const places = [
      `second/${NEW}`,
      `first/${OLD}`,
      `conda/lib/${NEW}`,
      `site/nvidia/cu13/lib/${NEW}`,
      `home/lib64/${OLD}`,
    ];
    const paths = places.map((place) => makeFile(join(root, place)));
    vi.stubEnv("DRAGOMAN_CUDA_PATH", [join(root, "first"), relative(".", join(root, "second"))].join(delimiter));
    vi.stubEnv("CUDA_HOME", join(root, "home"));
    vi.stubEnv("CONDA_PREFIX", join(root, "conda"));
    expect(foundIn(root)).toEqual(paths);
  });

  it("takes the default toolkit first, and then the newest", () => {
    const root = scratchFolder();
    for (const name of ["cuda-12.2", "cuda-12.10", "cuda", "cuda-12.9", "share"]) mkdirSync(join(root, name));
    expect(toolkitsIn(root)).toEqual(["cuda", "cuda-12.10", "cuda-12.9", "cuda-12.2"].map((name) => join(root, name)));
  });
});

interface Lack {
  readonly name: string;
  readonly settings?: Record<string, string>;
  /** The names under which the stand-in is there. */
  readonly present?: readonly string[];
  readonly damaged?: string;
  /** What the machine itself must not have. */
  readonly absent?: string;
  readonly message: RegExp;
  /** If given, `doctor` and `auto` are tried too. `auto` has nothing to say of a machine with no GPU. */
  readonly auto?: "quiet" | "says why";
}

const CUDA_12 = { EMULATED_CUDA_DRIVER_VERSION: "12040" };

const LACKS: readonly Lack[] = [
  {
    name: "no driver",
    present: [],
    absent: DRIVER_FILE,
    message: /NVIDIA's driver \(libcuda\.so\.1\) was not found; install it/,
    auto: "quiet",
  },
  {
    name: "a damaged driver",
    present: [],
    damaged: DRIVER_FILE,
    message: /libcuda\.so\.1 did not load .*; take it out/,
  },
  {
    name: "no device",
    settings: { EMULATED_CUDA_NO_DEVICE: "1" },
    message: /the driver sees no GPU; check CUDA_VISIBLE_DEVICES/,
    auto: "quiet",
  },
  {
    name: "an old driver",
    settings: { EMULATED_CUDA_DRIVER_VERSION: "11080" },
    message: /the driver runs CUDA 11, and 12 is needed; upgrade the driver/,
  },
  {
    name: "an old card, an old driver and no libraries",
    settings: { EMULATED_CUDA_CAPABILITY: "75", EMULATED_CUDA_DRIVER_VERSION: "11080" },
    present: [DRIVER_FILE],
    message: /Emulated GPU has compute capability 7\.5; use a GPU of 8\.0 or later/,
  },
  {
    name: "libraries newer than the driver",
    settings: CUDA_12,
    absent: OLD,
    message: /libnvrtc\.so\.12 was not found; run `pip install nvidia-cuda-nvrtc-cu12 nvidia-cublas-cu12` or `conda /,
    auto: "says why",
  },
  {
    name: "no cuBLASLt",
    settings: CUDA_12,
    present: [DRIVER_FILE, OLD],
    absent: "libcublasLt.so.12",
    message: /libcublasLt\.so\.12 was not found; run .* or name their folder in DRAGOMAN_CUDA_PATH/,
  },
  {
    name: "a damaged NVRTC",
    settings: CUDA_12,
    present: [DRIVER_FILE],
    damaged: OLD,
    absent: OLD,
    message: /libnvrtc\.so\.12 did not load from \/.*; run `pip install/,
  },
];

function machineHas(file: string): boolean {
  const known = execFileSync("/sbin/ldconfig", ["-p"], { encoding: "utf8" });
  return known.includes(file) || [...candidatesFor([file])].some(isAbsolute);
}

it.for(LACKS)("with $name, the commands give the cause and the remedy", async (lack, context) => {
  const { settings, present = [DRIVER_FILE, NEW, "libcublasLt.so.13"], damaged, absent, message, auto } = lack;
  const emulator = join(emulatedCudaEnvironment(context).DRAGOMAN_CUDA_PATH, DRIVER_FILE);
  const root = bareMachine(context);
  vi.stubEnv("LD_LIBRARY_PATH", "");
  if (absent && machineHas(absent)) context.skip(`this machine has ${absent}`);
  for (const name of present) symlinkSync(emulator, join(root, name));
  if (damaged) makeFile(join(root, damaged), "not a library");
  symlinkSync(MODEL, join(root, "model"));
  const command = (line: string) => run(root, line, "", { ...settings, DRAGOMAN_CUDA_PATH: root });

  const named = await command("translate --model model --device cuda");
  expect(named.status).toBe(1);
  expect(named.stderr).toMatch(/^error: The device cuda is not available: .*\.\n$/);
  expect(named.stderr).toMatch(message);
  if (!auto) return;

  const doctor = await command("doctor");
  expect(doctor.status).toBe(0);
  expect(doctor.stdout.split("\n").find((line) => line.startsWith("cuda "))).toMatch(message);

  const { status, stderr } = await command("translate --model model");
  expect(status).toBe(0);
  expect(stderr).toMatch(auto === "quiet" ? /^Device: cpu / : /^Not using the GPU: .*\.\nDevice: cpu /);
  expect(message.test(stderr)).toBe(auto === "says why");
});

describe("with a GPU", () => {
  const translate = (context: TestContext, settings: Record<string, string> = {}) =>
    run(MODEL, "translate --model . --max-length 3", "a b\n", { ...emulatedCudaEnvironment(context), ...settings });

  it("`auto` takes it, names it, and tells once of a slow path", async (context) => {
    const { status, stdout, stderr } = await translate(context);
    expect(stderr).toMatch(/^Device: cuda \(Emulated GPU, bfloat16, NVRTC 13\.\d+\)\.\n/);
    expect(stderr.match(/Attention runs without tensor cores/g)).toHaveLength(1);
    expect(stdout).toMatch(/^.+\n$/);
    expect(status).toBe(0);
  });

  it("a failed launch becomes one error that names the kernel", async (context) => {
    const { status, stdout, stderr } = await translate(context, { EMULATED_CUDA_FAILING_LAUNCH: "50" });
    expect(stderr).toMatch(
      /^Device: .*\n(.* slower.*\n)*error: cuLaunchKernel for \w+ \(\w+\.cu .*\) failed: .* \(status 719\)\.\n$/,
    );
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
  });
});

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { closeSync, openSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { type Backend, CPU_SIZES } from "../../src/backends/backend.ts";
import { bindKernels, callerOf } from "../../src/backends/cpu/bindings.ts";
import { ARM_FLAGS, COMMON_FLAGS, SOURCE_FOLDER } from "../../src/backends/cpu/build-settings.ts";
import { bindPackedKernels } from "../../src/backends/cpu/packed.ts";
import { failuresOf } from "../kernels/agreement.ts";
import { CASE_TABLE } from "../kernels/cases/table.ts";
import { checkPackedKernels } from "../kernels/packed-checks.ts";
import { scratchFolder } from "../support/folders.ts";
import { need } from "../support/peers.ts";

const [COMPILER, EMULATOR] = ["aarch64-linux-gnu-g++", "qemu-aarch64"];
const [ALLOCATE, FREE, UPLOAD, DOWNLOAD, RUN] = [0, 1, 2, 3, 4];

/** The kernels as built for 64-bit Arm, behind a pair of pipes. */
function emulatedBackend(folder: string, set: string, flags: readonly string[]): Backend {
  const [program, requestPipe, replyPipe] = ["host", "requests", "replies"].map((name) => join(folder, name));
  const sources = [
    join(SOURCE_FOLDER, "kernels.cpp"),
    join(SOURCE_FOLDER, "native.cpp"),
    fileURLToPath(new URL("neon_host.cpp", import.meta.url)),
  ];
  execFileSync(COMPILER, [
    ...COMMON_FLAGS,
    ...flags,
    `-DINSTRUCTION_SET=${set}`,
    "-pthread",
    "-rdynamic",
    ...sources,
    "-o",
    program,
  ]);
  execFileSync("mkfifo", [requestPipe, replyPipe]);
  spawn(EMULATOR, ["-L", "/usr/aarch64-linux-gnu", program, requestPipe, replyPipe], { stdio: "inherit" });
  const [requests, replies] = [openSync(requestPipe, "w"), openSync(replyPipe, "r")];

  function send(request: number[], ...payloads: NodeJS.ArrayBufferView[]) {
    for (const part of [Float64Array.from(request), ...payloads]) writeFileSync(requests, part);
  }
  function receive<Reply extends NodeJS.ArrayBufferView>(into: Reply): Reply {
    for (let filled = 0; filled < into.byteLength; ) {
      const count = readSync(replies, into, filled, into.byteLength - filled, null);
      if (count === 0) throw new Error("The emulated kernels crashed");
      filled += count;
    }
    return into;
  }

  const call = callerOf((name, slots) =>
    send([RUN, 0, 0], Buffer.from(`dragoman_${set}_${name}`.padEnd(64, "\0")), slots),
  );
  const memory = {
    allocate(bytes) {
      send([ALLOCATE, 0, bytes]);
      return receive(new Float64Array(1))[0];
    },
    free: (address) => send([FREE, address, 0]),
    upload: (address, from) => send([UPLOAD, address, from.byteLength], from),
  };
  return {
    description: "NEON, emulated",
    real: "float32",
    working: "float32",
    sizes: CPU_SIZES,
    nominalFlops: 1e8,
    kernels: bindKernels(call),
    packed: bindPackedKernels(call, memory),
    ...memory,
    download(address, into) {
      send([DOWNLOAD, address, into.byteLength]);
      receive(into);
    },
    dispose: () => [requests, replies].forEach(closeSync),
  };
}

it.for(Object.entries({ portable: [], ...ARM_FLAGS }))(
  "the %s Arm kernels agree with the reference, under emulation",
  ([set, flags], context) => {
    const installed = [COMPILER, EMULATOR].every((command) => spawnSync(command, ["--version"]).status === 0);
    need(context, installed, `${COMPILER} and ${EMULATOR} are not both installed`);
    const backend = emulatedBackend(scratchFolder(), set, flags);
    try {
      // The builds differ in their int8 sums alone.
      if (set === "portable") expect(failuresOf(Object.values(CASE_TABLE).flat(), backend)).toEqual([]);
      for (const type of ["float32", "int8"] as const) checkPackedKernels(backend, type);
    } finally {
      backend.dispose();
    }
  },
);

import { availableParallelism, cpus, totalmem } from "node:os";
import { Command } from "commander";
import { ownTarget } from "../backends/cpu/build-settings.ts";
import { loadNativeLibrary } from "../backends/cpu/native-library.ts";
import { DEVICES, type Device } from "../backends/device-names.ts";
import { openBackend } from "../backends/devices.ts";
import { probe } from "../backends/probe.ts";
import { cacheFolder } from "../backends/sources.ts";
import { DragomanError } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";
import { counted, formatNumber } from "../base/wording.ts";
import { printLines, say } from "./terminal.ts";

async function examine(device: Device): Promise<{ works: boolean; finding: string }> {
  try {
    const backend = await openBackend({ device, onNotice: say });
    try {
      return { works: true, finding: `works: ${backend.description}, ${formatNumber(probe(backend) / 1e9)} GFLOP/s` };
    } finally {
      backend.dispose();
    }
  } catch (error) {
    if (!(error instanceof DragomanError)) throw error;
    return { works: false, finding: error.message };
  }
}

/** Where there are none, the line on the cpu has said why. */
async function nativeKernels(): Promise<string> {
  const library = await loadNativeLibrary().catch(() => undefined);
  if (!library) return "WebAssembly only";
  return `${library.origin === "prebuilt" ? "prebuilt" : "compiled here"}: ${library.path}`;
}

async function doctor(): Promise<void> {
  const report = (label: string, finding: string): Promise<void> => printLines([`${label.padEnd(9)} ${finding}`]);
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  await report("dragoman", `${VERSION} on Node ${process.versions.node}, ${ownTarget()}`);
  await report(
    "machine",
    `${cpus()[0]?.model.trim() ?? "unknown"}, ${counted(availableParallelism(), "core")}, ${memory}`,
  );
  await report("cache", cacheFolder());
  let anyWorks = false;
  for (const device of DEVICES.filter((name) => name !== "auto")) {
    const { works, finding } = await examine(device);
    await report(device, finding);
    anyWorks ||= works;
  }
  await report("kernels", await nativeKernels());
  if (!anyWorks) throw new DragomanError("No device works. Follow one of the remedies above.");
}

export function doctorCommand(): Command {
  return new Command("doctor").description("try each device, and say how to get those that are missing").action(doctor);
}

/** The native kernels that `npm pack` builds into the package. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { DragomanError } from "../../base/errors.ts";
import { fingerprint, PACKAGE_FOLDER, readSources } from "../sources.ts";
import { COMMON_FLAGS, instructionSetsOf, ownTarget } from "./build-settings.ts";

export const PREBUILT_FOLDER = join(PACKAGE_FOLDER, "dist", "prebuilt");

export const TARGETS = [
  "linux-x64",
  "linux-x64-musl",
  "linux-arm64",
  "linux-arm64-musl",
  "darwin-x64",
  "darwin-arm64",
  "win32-x64",
  "win32-arm64",
] as const;
export type Target = (typeof TARGETS)[number];

const EXTENSIONS: Readonly<Record<string, string>> = { linux: "so", darwin: "dylib", win32: "dll" };

/** It is named after its sources, so that one built from others is never found. */
export function prebuiltFile(target: Target): string {
  const [platform, arch] = target.split("-");
  const built = fingerprint(readSources("cpu"), COMMON_FLAGS, instructionSetsOf(arch));
  return join(PREBUILT_FOLDER, target, `kernels-${built}.${EXTENSIONS[platform]}`);
}

/** The path of the one for this machine. A failure's message is a clause. */
export function prebuiltLibrary(): string {
  const target = TARGETS.find((each) => each === ownTarget());
  if (!target) throw new DragomanError(`no kernels are prebuilt for ${ownTarget()}`);
  const file = prebuiltFile(target);
  if (existsSync(file)) return file;
  throw new DragomanError(
    existsSync(join(PREBUILT_FOLDER, target))
      ? "the prebuilt kernels do not match the sources in kernels/cpu"
      : "this install has no prebuilt kernels, which come with the tarball from `npm pack`",
  );
}

import { join } from "node:path";
import { PACKAGE_FOLDER, sourceFolder } from "../sources.ts";

export const SOURCE_FOLDER = sourceFolder("cpu");

/** Where `npm run build` puts the WebAssembly kernels. */
export const WASM_FILE = join(PACKAGE_FOLDER, "dist", "kernels.wasm");

/** For every compiler and target. vector.h says why contraction is off. */
export const COMMON_FLAGS = ["-std=c++17", "-O2", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"];

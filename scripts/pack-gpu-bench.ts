/** `npm run bench:gpu:pack`: the GPU benchmark as one small folder, for a machine with no Node, npm or network. */
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";
import { CORPORA, filesOf } from "../bench/gpu/data.ts";
import { bundleOf, PROGRAMS } from "../bench/programs.ts";
import { DATA_FOLDER } from "../bench/workloads.ts";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";

const MOST_MIB = 64;
const PACK = join(PACKAGE_FOLDER, "build/gpu-bench");

const { data } = parseArgs({ options: { data: { type: "string", default: DATA_FOLDER } } }).values;

if (process.platform !== "linux") throw new Error("The folder holds this machine's Node, so pack it on Linux");
rmSync(PACK, { recursive: true, force: true });

for (const program of PROGRAMS) {
  buildSync({
    entryPoints: [join(PACKAGE_FOLDER, "bench", `${program}.ts`)],
    outfile: join(PACK, bundleOf(program)),
    external: ["koffi"], // it finds its binary beside its own files
    ...{ bundle: true, platform: "node", format: "esm", target: "node20" },
  });
}

function copy(from: string, to: string, wanted: RegExp = /./): void {
  const filter = (path: string): boolean => statSync(path).isDirectory() || wanted.test(path);
  cpSync(from, join(PACK, to), { recursive: true, dereference: true, filter });
}

const copyOwn = (path: string, wanted?: RegExp): void => copy(join(PACKAGE_FOLDER, path), path, wanted);

copyOwn("kernels");
copyOwn("dist/kernels.wasm");
copyOwn("bench/peers", /\.py$/);
copyOwn("node_modules/koffi", /(\.c?js|package\.json|LICENSE\.txt)$/);
copyOwn(`node_modules/@koromix/koffi-linux-${process.arch}`);
copy(join(PACKAGE_FOLDER, "bench/gpu/run.sh"), "run.sh");
for (const stem of Object.values(CORPORA)) {
  const files = filesOf(stem, data);
  if (files.length < 2) console.error(`${join(data, stem)} is missing, so the parts that need it will be skipped.`);
  for (const file of files) copy(join(data, file), join("data", file));
}
writeFileSync(join(PACK, "node.xz"), execFileSync("xz", ["-3", "-T0", "-c", process.execPath], { maxBuffer: 2 ** 30 }));

const names = readdirSync(PACK, { recursive: true, encoding: "utf8" });
const mib = names.reduce((sum, name) => sum + statSync(join(PACK, name)).size, 0) / 2 ** 20;
if (mib > MOST_MIB) throw new Error(`${PACK} takes ${mib.toFixed(1)} MiB, and may take ${MOST_MIB}`);
console.log(`Packed ${mib.toFixed(1)} MiB. Copy ${PACK} to the machine, and there run \`bash run.sh\` in it.`);

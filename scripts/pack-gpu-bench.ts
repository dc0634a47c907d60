/** `npm run bench:gpu:pack`: the GPU benchmark as one small folder, for a machine with no Node, npm or network. */
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";
import { CORPORA, filesOf } from "../bench/gpu/data.ts";
import { bundleOf, PROGRAMS } from "../bench/programs.ts";
import { DATA_FOLDER } from "../bench/workloads.ts";
import { PACKAGE_FOLDER } from "../src/backends/sources.ts";

const MOST_MIB = 64;
const PACK = join(PACKAGE_FOLDER, "build/gpu-bench");

/** The library's threads, and the names under which a bundle looks for them beside itself. */
const WORKERS = {
  "src/worker/node-worker.ts": "node-worker.mjs",
  "src/train/data/worker.ts": "worker.mjs",
  "src/collective/heartbeat.ts": "heartbeat.mjs",
};

/** Bundled CommonJS packages ask for Node's own modules with it. */
const REQUIRE = 'const require = (await import("node:module")).createRequire(import.meta.url);';

const { data } = parseArgs({ options: { data: { type: "string", default: DATA_FOLDER } } }).values;

if (process.platform !== "linux") throw new Error("The folder holds this machine's Node, so pack it on Linux");
rmSync(PACK, { recursive: true, force: true });

function bundle(entry: string, to: string): void {
  buildSync({
    entryPoints: [join(PACKAGE_FOLDER, entry)],
    outfile: join(PACK, to),
    external: ["koffi"], // it finds its binary beside its own files
    banner: { js: REQUIRE },
    ...{ bundle: true, platform: "node", format: "esm", target: "node20" },
  });
}

for (const program of PROGRAMS) bundle(`bench/${program}.ts`, bundleOf(program));
for (const [entry, name] of Object.entries(WORKERS)) bundle(entry, join(dirname(bundleOf("gpu/main")), name));
writeFileSync(join(PACK, "package.json"), '{ "type": "module" }\n');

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

// Time on a card is scarce, so a bundle that lacks something must fail here.
const trial = [
  "checks",
  "tiny",
  "beam",
  "t5",
  "multi30k",
  "--only",
  "gradients",
  "--toy",
  "--alone",
  "--device",
  "cpu",
  "--data",
  join(PACK, "data"),
];
execFileSync(process.execPath, [join(PACK, bundleOf("gpu/main")), ...trial, "--out", `${PACK}-trial`], {
  stdio: "inherit",
});

writeFileSync(join(PACK, "node.xz"), execFileSync("xz", ["-3", "-T0", "-c", process.execPath], { maxBuffer: 2 ** 30 }));

const names = readdirSync(PACK, { recursive: true, encoding: "utf8" });
const mib = names.reduce((sum, name) => sum + statSync(join(PACK, name)).size, 0) / 2 ** 20;
if (mib > MOST_MIB) throw new Error(`${PACK} takes ${mib.toFixed(1)} MiB, and may take ${MOST_MIB}`);
console.log(`Packed ${mib.toFixed(1)} MiB. Copy ${PACK} to the machine, and there run \`bash run.sh\` in it.`);

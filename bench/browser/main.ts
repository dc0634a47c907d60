/** The browser's entry point beside Node or, with --peer, beside transformers.js. docs/browser.md says how to set that up. */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { readAllLines } from "../../src/files/lines.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { againstNode } from "./node.ts";
import { againstPeer } from "./peer.ts";
import { BUNDLE_FOLDER, gzippedBytes, isOnDemand } from "./stage.ts";

const { values: flags } = parseArgs({
  options: {
    model: { type: "string", default: join(PACKAGE_FOLDER, "models/en-de") },
    peer: { type: "string" },
    /** Of a table, the first column is read. */
    source: { type: "string", default: join(DATA_FOLDER, "tatoeba/test.tsv") },
    lines: { type: "string", default: "1000" },
    threads: { type: "string", default: "1,2" },
  },
});

const lines = (await readAllLines(flags.source)).slice(0, Number(flags.lines)).map((line) => line.split("\t")[0]);
const threads = flags.threads.split(",").map(Number);
const [always, onDemand] = [gzippedBytes(BUNDLE_FOLDER), gzippedBytes(BUNDLE_FOLDER, isOnDemand)].map((bytes) =>
  (bytes / 1000).toFixed(1),
);
console.log(`Scripts and WebAssembly: ${always} kB gzipped, and up to ${onDemand} kB more on demand`);
await (flags.peer ? againstPeer(flags.model, flags.peer, lines, threads) : againstNode(flags.model, lines, threads));

/** Learning BPE and encoding beside sentencepiece, on the same files and threads. Nothing is cleaned away. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { formatNumber } from "../../src/base/wording.ts";
import { VALIDATION_CLEANING } from "../../src/corpus/clean.ts";
import { parseLanguages } from "../../src/corpus/corpus.ts";
import { pythonCommand } from "../programs.ts";
import { type Setup, secondsSince } from "./setup.ts";

interface Figures {
  readonly learnSeconds: number;
  readonly encodeSeconds: number;
  /** Without end tokens. */
  readonly tokens: number;
}

/** Learning includes reading the files. Encoding includes writing the ids to disk and to the cache. */
async function ours(stem: string, { pair, threads, vocabSize, folder }: Setup): Promise<Figures> {
  // The built code, since threads that had to compile their sources would be timed doing so.
  const built = pathToFileURL(join(PACKAGE_FOLDER, "dist/node/preparer.js")).href;
  const { CorpusPreparer }: typeof import("../../src/train/data/preparer.ts") = await import(built);
  const notify = (): void => {};
  const preparer = new CorpusPreparer(folder, { threads }, notify);
  const corpusOptions = { ...VALIDATION_CLEANING, languages: parseLanguages(pair) };
  let started = performance.now();
  const { training, fingerprints } = await preparer.read({ corpora: [stem], corpusOptions, validation: false, notify });
  const files = await preparer.subwords(training, fingerprints.training, { vocabSize });
  const learnSeconds = secondsSince(started);
  started = performance.now();
  const ids = await preparer.encode(training, { text: fingerprints.training, files, mostTokens: Infinity });
  const encodeSeconds = secondsSince(started);
  preparer.dispose();
  return { learnSeconds, encodeSeconds, tokens: ids.sourceTokens + ids.targetTokens - 2 * ids.length };
}

function theirs(stem: string, { pair, threads, vocabSize }: Setup): Figures {
  const { source, target } = parseLanguages(pair);
  const [python, ...words] = pythonCommand("sentencepiece_bpe");
  const input = JSON.stringify({ files: [`${stem}.${source}`, `${stem}.${target}`], threads, vocabSize });
  return JSON.parse(execFileSync(python, words, { input, encoding: "utf8" }));
}

function show(name: string, { learnSeconds, encodeSeconds, tokens }: Figures): void {
  const times = `learns in ${learnSeconds.toFixed(1)} s, encodes in ${encodeSeconds.toFixed(1)} s`;
  console.log(`  ${name.padEnd(14)}${times}, ${formatNumber(tokens)} tokens`);
}

export async function subwords(setup: Setup): Promise<void> {
  for (const stem of setup.stems) {
    console.log(`${stem}: ${formatNumber(setup.vocabSize)} subwords, ${setup.threads} threads`);
    const own = await ours(stem, setup);
    show("Dragoman", own);
    const peer = theirs(stem, setup);
    show("sentencepiece", peer);
    const speed = (key: keyof Figures): string => `${(peer[key] / own[key]).toFixed(1)}x`;
    const tokens = `${(100 * (own.tokens / peer.tokens - 1)).toFixed(2)}%`;
    console.log(`  Speed: learning ${speed("learnSeconds")}, encoding ${speed("encodeSeconds")}. Tokens: ${tokens}.`);
  }
}

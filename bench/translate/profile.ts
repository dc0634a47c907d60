/** Where the time goes from ids to ids in int8, and how near the matrix products come to the processor's peak. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { COMMON_FLAGS, instructionSetsOf } from "../../src/backends/cpu/build-settings.ts";
import { createNativeBackend } from "../../src/backends/cpu/native.ts";
import { loadNativeLibrary, type NativeLibrary } from "../../src/backends/cpu/native-library.ts";
import { loadKoffi } from "../../src/backends/koffi.ts";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { searchAll } from "../../src/decode/scheduler.ts";
import { Searcher } from "../../src/decode/searcher.ts";
import { addedTokens, framed, frameOf } from "../../src/languages/frame.ts";
import { ModelLanguages, statedLanguages } from "../../src/languages/model-languages.ts";
import { loadTransformer } from "../../src/model/load.ts";
import { PAPER_SEARCH } from "../../src/search/beam.ts";
import { openModel } from "../../src/store/open.ts";
import { withNativeClocks } from "../clocks.ts";
import type { Setup } from "./contenders.ts";

const PEAK_ROUNDS = 100_000_000;

interface Total {
  seconds: number;
  products: number;
}

/** Multiply-adds a second, on so many cores at once. */
async function peakOf(set: string, { folder, threads }: Setup): Promise<number> {
  const [source, path] = [join(PACKAGE_FOLDER, "bench/translate/peak.cpp"), join(folder, "peak.so")];
  execFileSync("c++", [
    ...COMMON_FLAGS.filter((flag) => !flag.includes("visibility")),
    ...instructionSetsOf(process.arch)[set],
    "-shared",
    "-fPIC",
    source,
    "-o",
    path,
  ]);
  const run = promisify((await loadKoffi()).load(path).func("double multiply_in_registers(int)").async);
  const started = performance.now();
  const counts: number[] = await Promise.all(Array.from({ length: threads }, () => run(PEAK_ROUNDS)));
  return (1000 * counts.reduce((sum, count) => sum + count)) / (performance.now() - started);
}

/** A packed product's arguments start with its rows as a matrix, and then its weights: see backends/cpu/packed.ts. */
function kindOf(name: string, [, rows, , , , outputs, inputs]: Float64Array): [kind: string, products: number] {
  if (name === "top_tokens_packed") return ["The output layer, with its softmax and ranking", rows * outputs * inputs];
  if (name !== "multiply_packed") return [name.startsWith("attend") ? "Attention" : "Other kernels", 0];
  return [inputs > outputs ? "Products after an activation, zeros counted" : "Other products", rows * outputs * inputs];
}

function timed(library: NativeLibrary, totals: Map<string, Total>): NativeLibrary {
  return withNativeClocks(library, (name, seconds, slots) => {
    const [kind, products] = kindOf(name, slots);
    const total = totals.get(kind) ?? { seconds: 0, products: 0 };
    totals.set(kind, { seconds: total.seconds + seconds, products: total.products + products });
  });
}

export async function profile(setup: Setup, lines: readonly string[]): Promise<void> {
  const { threads, beam, maxLength, target } = setup;
  const [library, stored, totals] = [await loadNativeLibrary(), await openModel(setup.model), new Map<string, Total>()];
  const [set] = library.instructionSets;
  const backend = createNativeBackend(timed(library, totals), set, threads, "int8");
  const searcher = new Searcher(await loadTransformer(stored, backend), stored.subwords.target);
  const frame = frameOf(stored.subwords, new ModelLanguages(statedLanguages(stored)).choose({ target }));
  const sources = lines.map((line) => framed(frame, stored.subwords.source.encode(line)));
  const search = { ...PAPER_SEARCH, ...stored.search, beam, maxLength, nBest: 1, addedTokens: addedTokens(frame) };

  const before = await peakOf(set, setup);
  totals.clear();
  const started = performance.now();
  await searchAll(searcher, sources, search);
  const all = (performance.now() - started) / 1000;
  backend.dispose();
  const peak = (before + (await peakOf(set, setup))) / 2;

  console.log(`  ${backend.description} peaks at ${(peak / 1e9).toFixed(0)} billion multiply-adds a second.`);
  const inKernels = [...totals.values()].reduce((sum, { seconds }) => sum + seconds, 0);
  totals.set("JavaScript", { seconds: all - inKernels, products: 0 });
  for (const [kind, { seconds, products }] of [...totals].sort(([, a], [, b]) => b.seconds - a.seconds)) {
    const rate = products > 0 ? `, at ${((100 * products) / seconds / peak).toFixed(0)}% of the peak` : "";
    console.log(`    ${kind}: ${((100 * seconds) / all).toFixed(0)}% of the time${rate}`);
  }
}

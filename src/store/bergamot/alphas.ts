/**
 * The engine does not scale each row of a product's input as Dragoman does. It multiplies all of them by one stored
 * number, the matrix's alpha, and clips them to ±127. This finds those numbers as Mozilla does, by translating a sample.
 */
import { read } from "../../backends/backend.ts";
import { openBackend } from "../../backends/devices.ts";
import type { Matrix } from "../../backends/matrix.ts";
import type { PackedKernels, PackedMatrix } from "../../backends/packed.ts";
import { DragomanError } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import { Random } from "../../base/random.ts";
import { searchAll } from "../../decode/scheduler.ts";
import { Searcher } from "../../decode/searcher.ts";
import { fieldOf } from "../../files/contents.ts";
import { readLines } from "../../files/lines.ts";
import { Layout } from "../../model/layout.ts";
import { loadTransformer } from "../../model/load.ts";
import { shiftRight } from "../../model/loss.ts";
import type { Transformer } from "../../model/transformer.ts";
import { Arena } from "../../ops/arena.ts";
import { packSentences } from "../../ops/packing.ts";
import { ForgetfulPass, type Parameter } from "../../ops/pass.ts";
import type { Subwords } from "../../subwords/subwords.ts";
import type { StoredModel } from "../stored-model.ts";

const SENTENCES = 200;
/** The engine cuts a sentence there. */
const MOST_TOKENS = 127;
const SENTENCES_IN_A_BATCH = 8;
/** The input that becomes 127 lies this many standard deviations above the mean of the batches' largest. */
const DEVIATIONS = 1.1;

export interface Calibration {
  /** A file of sentences in the source language, one a line. */
  readonly calibration?: string;
  readonly signal?: AbortSignal;
}

async function sentencesIn(file: string, subwords: Subwords): Promise<number[][]> {
  const sentences: number[][] = [];
  for await (const lines of readLines(file)) {
    for (const line of lines) {
      // Of a table, the first column.
      const ids = subwords.encode(line.slice(0, 20 * MOST_TOKENS).split("\t")[0]).slice(0, MOST_TOKENS);
      if (ids.length > 0 && sentences.push(ids) === SENTENCES) return sentences;
    }
  }
  if (sentences.length > 0) return sentences;
  throw new DragomanError(`${file} has no text to calibrate on. Give it some sentences, one a line.`);
}

/** Pieces drawn by Zipf's law. The norms keep a layer's largest input much the same whatever the words are. */
function drawnSentences(subwords: Subwords): number[][] {
  const left = new Set([subwords.endToken, ...subwords.bannedTokens]);
  const pieces = Array.from({ length: subwords.size }, (_, id) => id)
    .filter((id) => !left.has(id) && !subwords.piece(id).startsWith("<0x"))
    .sort((a, b) => subwords.rank(a) - subwords.rank(b));
  const random = new Random(1);
  const draw = (): number => pieces[Math.floor((pieces.length + 1) ** random.next()) - 1];
  return Array.from({ length: SENTENCES }, (_, i) => Array.from({ length: 4 + (i % 21) }, draw));
}

/** Sees the input of each product. */
class WatchedPass extends ForgetfulPass {
  constructor(
    arena: Arena,
    private readonly see: (weights: PackedMatrix, x: Matrix) => void,
  ) {
    super(arena);
  }

  override get packedKernels(): PackedKernels {
    const kernels = super.packedKernels;
    const multiply: PackedKernels["multiply"] = (product, ...rest) => {
      this.see(product.weights, product.x);
      kernels.multiply(product, ...rest);
    };
    return { ...kernels, multiply };
  }
}

/** For each matrix, the largest magnitude of its input in each batch. */
async function largestInputs(
  model: Transformer,
  sources: readonly number[][],
  targets: readonly Int32Array[],
  signal?: AbortSignal,
): Promise<Map<PackedMatrix | undefined, number[]>> {
  const seen = new Map<PackedMatrix | undefined, number[]>();
  function see(weights: PackedMatrix | undefined, x: Matrix): void {
    const numbers = read(model.backend, x);
    let largest = 0;
    for (let i = 0; i < numbers.length; i++) largest = Math.max(largest, Math.abs(numbers[i]));
    seen.set(weights, [...(seen.get(weights) ?? []), largest]);
  }
  const arena = new Arena(model.backend);
  for (let first = 0; first < sources.length; first += SENTENCES_IN_A_BATCH) {
    await giveWay(signal);
    arena.reset();
    // A pass for each stack, since each forgets what its next sub-layer does not read.
    const packed = (sentences: readonly ArrayLike<number>[]): ReturnType<typeof packSentences> =>
      packSentences(new WatchedPass(arena, see), sentences.slice(first, first + SENTENCES_IN_A_BATCH));
    see(model.weights.output.weight.packed, model.forward(packed(sources), packed(targets)).value);
  }
  return seen;
}

function alphaOf(largest: readonly number[]): number {
  const mean = largest.reduce((sum, each) => sum + each) / largest.length;
  const variance = largest.reduce((sum, each) => sum + (each - mean) ** 2, 0) / largest.length;
  return mean > 0 ? 127 / (mean + DEVIATIONS * Math.sqrt(variance)) : 1;
}

/** By the names of our parameters. The output layer's is that of "embedding". */
export async function findAlphas(
  stored: StoredModel,
  { calibration, signal }: Calibration,
): Promise<Map<string, number>> {
  const { source, target } = stored.subwords;
  const sentences = calibration === undefined ? drawnSentences(source) : await sentencesIn(calibration, source);
  const room = stored.config.maxPositions - 1;
  const sources = sentences.map((ids) => [...ids.slice(0, room), source.endToken]);
  // Only a CPU has int8, and so packed weights. The sums are exact, so the result does not depend on the threads.
  const backend = await openBackend({ precision: "int8" });
  try {
    const model = await loadTransformer(stored, backend);
    const found = await searchAll(
      new Searcher(model, target),
      sources,
      { ...stored.search, beam: 1, nBest: 1 },
      signal,
    );
    const targets = found.map(([best]) =>
      shiftRight(Int32Array.from([...(best?.tokens.slice(0, room) ?? []), target.endToken]), model.startToken),
    );
    const seen = await largestInputs(model, sources, targets, signal);
    const alphas = new Map<string, number>();
    for (const { name, role } of new Layout(stored.config).slots) {
      if (role !== "weight" && name !== "embedding") continue;
      const { packed } = name.split(".").reduce<unknown>(fieldOf, model.weights) as Parameter;
      alphas.set(name, alphaOf(seen.get(packed) as number[]));
    }
    return alphas;
  } finally {
    backend.dispose();
  }
}

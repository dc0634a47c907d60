/**
 * Beam search beside Hugging Face's `generate`. Both models have random weights and cannot end a sentence, and every
 * output has the references' mean length. So both do the same work, and `generate` never waits for a batch's longest.
 */

import { formatNumber } from "../../../src/base/wording.ts";
import { parseLanguages, readAllPairs } from "../../../src/corpus/corpus.ts";
import { encodePair } from "../../../src/train/data/encode-pair.ts";
import { nodeCommand, pythonCommand } from "../../programs.ts";
import { encodeCorpora } from "../../workloads.ts";
import { ALONE, answersIn, ask, Miss, run } from "../child.ts";
import { corpusPath, NEWS } from "../data.ts";
import { describeKernels } from "../notes.ts";
import type { Options } from "../options.ts";
import type { BeamJob, BeamTiming } from "../programs/beam.ts";
import type { Findings } from "../table.ts";
import { LAPS, type Shape, settingsOf, THREADS } from "../workloads.ts";

const RATIO = 5;

/** A line from marian_generate.py. */
interface PeerTiming {
  readonly version: string;
  readonly batchSize: number;
  readonly attention: string;
  /** The fastest lap's, or null if the batch did not fit. */
  readonly seconds: number | null;
}

export async function beamJob({ toy, data, device }: Options, shape: Shape = {}): Promise<BeamJob> {
  const settings = settingsOf("base", toy, shape);
  const pairs = await readAllPairs(corpusPath("newstest2014", data), { languages: parseLanguages("en-de") });
  const corpora = NEWS.map((name) => corpusPath(name, data));
  const { subwords } = await encodeCorpora(corpora, "en-de", settings.vocabSize);
  const examples = pairs
    .slice(0, toy ? 4 : undefined)
    .map((pair) => encodePair(pair, { source: subwords, target: subwords }));
  const meanLength = examples.reduce((sum, { target }) => sum + target.length, 0) / examples.length;
  return {
    ...{ settings, device, threads: THREADS, laps: LAPS, beam: 4, endToken: subwords.endToken },
    outputTokens: toy ? 5 : Math.round(meanLength),
    sources: examples.map(({ source }) => [...source]),
  };
}

export async function beam(options: Options): Promise<Findings> {
  const job = await beamJob(options);
  const ours = ask<BeamTiming>("Dragoman", nodeCommand("gpu/programs/beam"), job, options);
  const row = { name: "beam 4, newstest2014", target: `${RATIO}x or more` };
  if (ours instanceof Miss) return { rows: [{ ...row, met: ours }] };

  const peerJob = { ...job, device: options.peerDevice, batchSizes: options.hfBatches };
  const { stdout, miss } = options.alone
    ? { stdout: "", miss: ALONE }
    : run("generate", pythonCommand("marian_generate"), peerJob, options);
  const peers = answersIn<PeerTiming>(stdout);
  const best = peers.toSorted((a, b) => (a.seconds ?? Infinity) - (b.seconds ?? Infinity)).at(0);

  const { sources, ...rest } = job;
  const details = { ...rest, sentences: sources.length, dragoman: ours, generate: peers, generateMiss: miss };
  const rate = (seconds: number): string => `${formatNumber(sources.length / seconds)} sentences/s`;
  const peer = best?.seconds ? `${rate(best.seconds)} (batch ${best.batchSize}, ${best.attention})` : undefined;
  const times = best?.seconds ? best.seconds / ours.seconds : undefined;
  const unsettled = miss ?? (times ? undefined : new Miss("failed", "no batch of generate fits in memory"));
  const measured = rate(ours.seconds) + (times ? `, ${times.toFixed(2)}x` : "");
  const work = `${formatNumber(sources.length)} sentences of ${job.outputTokens} output tokens`;
  return {
    rows: [{ ...row, measured, peer, met: (!times || times >= RATIO) && (unsettled ?? true) }],
    notes: [
      `beam: ${work} take ${formatNumber(1000 * ours.seconds)} ms.`,
      `beam: ms, waiting for each kernel: ${describeKernels(ours.kernels)}.`,
    ],
    details,
  };
}

/** Learns a shortlist from translations: people's, or the model's own. */
import { openBackend } from "../../backends/devices.ts";
import { DragomanError } from "../../base/errors.ts";
import { readBytes } from "../../files/bytes.ts";
import { checkOutputs, statOf, writeOutput } from "../../files/output.ts";
import { framed, frameOf } from "../../languages/frame.ts";
import { type Languages, standardCode } from "../../languages/language.ts";
import { type Direction, ModelLanguages, statedLanguages } from "../../languages/model-languages.ts";
import { parseLanguages } from "../../languages/pair.ts";
import { beginsAsLexicon } from "../../shortlist/binary.ts";
import { lexiconBytes, shortlistOf, vocabularyOf } from "../../shortlist/file.ts";
import type { Lexicon } from "../../shortlist/shortlist.ts";
import { openModel } from "../../store/open.ts";
import { type StoredModel, stoppable } from "../../store/stored-model.ts";
import type { IdPair } from "./alignment.ts";
import { gatherEvidence, type Inputs } from "./evidence.ts";
import { listsOfSize } from "./lists.ts";
import { readDirections } from "./neighbours.ts";
import { checkOptions, type ShortlistOptions } from "./options.ts";
import { prospectsOf } from "./prospects.ts";

export interface LearnedShortlist {
  /** How many sentences were kept out of the learning. The rest is measured on them. */
  readonly heldOut: number;
  /** The mean number of candidates. A sentence that is left to the whole vocabulary counts all of that. */
  readonly candidates: number;
  /** The share of the tokens that the model writes without a shortlist which are among the candidates. */
  readonly tokenCoverage: number;
  /** The share of the sentences for which all of them are. */
  readonly sentenceCoverage: number;
}

/** Or a quarter of a small vocabulary. */
const DEFAULT_SIZE = 6000;

function directionOf(model: StoredModel, wanted: Partial<Languages>): Direction {
  const known = new ModelLanguages(statedLanguages(model));
  const direction = known.choose(wanted);
  if (!known.steeredBy || direction.target !== undefined) return direction;
  throw new DragomanError(
    `${model.name} writes several languages, and a shortlist is for one. Name it with --target: ${known.targetList}.`,
  );
}

function measure(
  heldOut: readonly IdPair[],
  candidatesOf: (source: readonly number[]) => Int32Array | undefined,
  vocabulary: number,
): LearnedShortlist {
  let [candidates, tokens, missed, whole] = [0, 0, 0, 0];
  for (const [source, target] of heldOut) {
    const ids = candidatesOf(source);
    const lacking = ids ? target.filter((token) => !ids.includes(token)).length : 0;
    candidates += ids?.length ?? vocabulary;
    tokens += target.length + 1;
    missed += lacking;
    if (lacking === 0) whole++;
  }
  const count = heldOut.length;
  return {
    ...{ heldOut: count, candidates: Math.round(candidates / count) },
    ...{ tokenCoverage: 1 - missed / tokens, sentenceCoverage: whole / count },
  };
}

async function learn(
  { corpora, texts }: Pick<Inputs, "corpora" | "texts">,
  options: ShortlistOptions,
): Promise<{ lexicon: Lexicon; result: LearnedShortlist }> {
  const { pair, device, threads, signal, onNotice } = options;
  const wanted = pair === undefined ? { source: options.source, target: options.target } : parseLanguages(pair);
  const model = stoppable(await openModel(options.model, { ...wanted, shortlist: false, signal, onNotice }), signal);
  const { subwords } = model;
  const direction = directionOf(model, wanted);
  const languages =
    direction.source && direction.target
      ? { source: standardCode(direction.source), target: standardCode(direction.target) }
      : undefined;
  const frame = frameOf(subwords, direction);
  const room = model.config.maxPositions - frame.before.length - frame.after.length;

  const inputs = { corpora, texts, languages, subwords, room };
  const { alignment, heldOut } = await gatherEvidence(inputs, { ...options, ...wanted });
  const directions = await readDirections(model);
  const backend = await openBackend({ device, threads, precision: "float32" });
  const prospects = await prospectsOf(alignment, subwords, directions, backend, options).finally(() =>
    backend.dispose(),
  );

  const sample = heldOut.flatMap(([source]) => source);
  const seen = Array.from(alignment.sourceCounts, (count) => (count > 0 ? 1 : 0)).join("");
  const scope = { languages, vocabulary: vocabularyOf(subwords), ...frame, seen };
  const size = options.size ?? Math.min(DEFAULT_SIZE, subwords.target.size / 4);
  const lists = await listsOfSize(prospects, subwords, { sample, closing: frame.after, size }, signal);
  const lexicon = { ...lists, scope };
  const shortlist = shortlistOf(lexicon, subwords);
  const candidatesOf = (source: readonly number[]): Int32Array | undefined =>
    shortlist.candidates(framed(frame, source), frame.forced);
  return { lexicon, result: measure(heldOut, candidatesOf, subwords.target.size) };
}

/** The output's name may be that of a model's weights, or of a corpus's other side, which nobody named as an input. */
async function refuseOtherFile(path: string): Promise<void> {
  if (!(await statOf(path))?.isFile()) return;
  for await (const start of readBytes(path)) {
    if (start.length === 0 || beginsAsLexicon(start)) return;
    throw new DragomanError(`${path} is not a shortlist, and would be lost. Name another output, or delete it.`);
  }
}

/** The file appears only once it is whole. On a CPU, the same inputs give the same file. */
export async function learnShortlist(options: ShortlistOptions): Promise<LearnedShortlist> {
  const { corpora, texts } = checkOptions(options);
  await checkOutputs([options.out], [...corpora.filter((corpus) => typeof corpus === "string"), ...texts]);
  await refuseOtherFile(options.out);
  let learned: LearnedShortlist | undefined;
  // Opened first, so that a place that cannot be written wastes no work.
  await writeOutput(options.out, async (write) => {
    const { lexicon, result } = await learn({ corpora, texts }, options);
    await write(lexiconBytes(lexicon));
    learned = result;
  });
  return learned as LearnedShortlist;
}

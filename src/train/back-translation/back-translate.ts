/**
 * Turns sentences of the target language into pairs, whose sources a reverse model samples (Sennrich et al., 2016;
 * Edunov et al., 2018). Each part is saved in the run's folder, and is never translated twice.
 */
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { DeviceOptions } from "../../backends/devices.ts";
import { DragomanError } from "../../base/errors.ts";
import { counted } from "../../base/wording.ts";
import { isPipe } from "../../corpus/corpus.ts";
import type { Pair } from "../../corpus/pair.ts";
import { replaceFile, writeFailure } from "../../files/atomic.ts";
import { turnedRound } from "../../languages/pair.ts";
import type { Sampling } from "../../search/sampler.ts";
import { Translator } from "../../translate/translator.ts";
import type { TextRequest } from "../data/text.ts";
import type { TrainRequest } from "../options.ts";
import { BACK_TRANSLATION_FOLDER, cannotResume, type RunRecord } from "../run/record.ts";
import { sentencesOf } from "./sentences.ts";

/** A small model's tail is mostly nonsense, so it is cut off and cooled. */
const DEFAULT_SAMPLING = { topK: 10, temperature: 0.7 };
const MILLISECONDS_BETWEEN_NOTICES = 15_000;
const OTHER_TEXT = "on other monolingual text";

export interface BackTranslation extends TrainRequest {
  /** Of a run that has checkpoints, whose pairs must stay as they are. */
  readonly record?: RunRecord;
  readonly device: DeviceOptions;
  /** Trains a reverse model in a folder, or goes on with that. */
  trainReverse(folder: string): Promise<unknown>;
}

/** What made a part's sources. */
interface Maker extends Sampling {
  readonly reverse?: string;
}

interface SavedPart extends Maker {
  readonly pairs: Pair[];
}

/** Undefined if it is missing or damaged. */
async function readPart(path: string): Promise<SavedPart | undefined> {
  try {
    const part: SavedPart = { ...DEFAULT_SAMPLING, ...JSON.parse(await readFile(path, "utf8")) };
    return part.pairs.every(([source, target]) => typeof source === "string" && typeof target === "string")
      ? part
      : undefined;
  } catch {
    return undefined;
  }
}

async function* pairsIn(paths: readonly string[]): AsyncGenerator<Pair[]> {
  for (const path of paths) {
    const part = await readPart(path);
    if (!part) throw new DragomanError(`${path} was changed while in use. Run the same command again.`);
    yield part.pairs;
  }
}

/** Gives the pairs of each monolingual text. The reverse model is loaded, or trained, only if a part is missing. */
export async function backTranslate(request: BackTranslation): Promise<TextRequest["synthetic"]> {
  const { monolingual, corpusOptions, explicit, record, reverse, signal, notify } = request;
  const known = record && (record.backTranslatedParts ?? []);
  if (known && known.length !== monolingual.length) {
    const had = known.length > 0 ? `with ${counted(known.length, "monolingual text")}` : "without --monolingual";
    throw cannotResume(request.folder, had);
  }
  const folder = join(request.folder, BACK_TRANSLATION_FOLDER);
  const pathOf = (text: number, part: number): string => join(folder, `text-${text + 1}-part-${part + 1}.json`);
  const earlier = (record && (await readPart(pathOf(0, 0)))) ?? DEFAULT_SAMPLING;
  const { reverseTopK: topK = earlier.topK, reverseTemperature: temperature = earlier.temperature } = request;
  const sampling = { topK, temperature, seed: record?.settings.seed ?? explicit.seed ?? 1 };
  const maker: Maker = { reverse, ...sampling };
  // A slip in the last name must not come to light after hours.
  for (const path of monolingual)
    if (!(await isPipe(path))) for await (const _ of sentencesOf(path, corpusOptions)) break;

  let translator: Translator | undefined;
  const texts: string[][] = [];
  let [done, saidAt] = [0, performance.now()];
  try {
    for (const [text, name] of monolingual.entries()) {
      texts.push([]);
      for await (const sentences of sentencesOf(name, { ...corpusOptions, onNotice: notify })) {
        signal?.throwIfAborted();
        if (texts[text].length === known?.[text]) throw cannotResume(request.folder, OTHER_TEXT);
        const path = pathOf(text, texts[text].length);
        texts[text].push(path);
        done += sentences.length;
        if (isDone(await readPart(path), sentences, maker, request)) continue;
        translator ??= await loadReverse(request, folder);
        const sources = await translator.translate(sentences, { sample: true, ...sampling, signal });
        const pairs = sources.map(({ text: source }, i) => [source, sentences[i]]);
        await replaceFile(path, JSON.stringify({ ...maker, pairs }));
        if (performance.now() - saidAt < MILLISECONDS_BETWEEN_NOTICES) continue;
        saidAt = performance.now();
        notify(`Back-translated ${counted(done, "sentence")} so far.`);
      }
    }
  } finally {
    await translator?.dispose();
  }
  return texts.map((paths) => ({ parts: paths.length, batches: () => pairsIn(paths) }));
}

function isDone(part: SavedPart | undefined, sentences: string[], maker: Maker, request: BackTranslation): boolean {
  const { record, folder } = request;
  const refuse = (difference: string): never => {
    throw cannotResume(folder, difference);
  };
  if (!part) return false;
  const hasText =
    part.pairs.length === sentences.length && part.pairs.every(([, target], i) => target === sentences[i]);
  const isSampledAlike = part.topK === maker.topK && part.temperature === maker.temperature;
  if (!record) return hasText && isSampledAlike && part.reverse === maker.reverse && part.seed === maker.seed;
  if (!isSampledAlike) refuse(`with --reverse-top-k ${part.topK} and --reverse-temperature ${part.temperature}`);
  if (maker.reverse !== undefined && maker.reverse !== part.reverse)
    refuse(`whose text was back-translated by ${part.reverse ?? "a model of its own"}`);
  return hasText || refuse(OTHER_TEXT);
}

async function loadReverse(request: BackTranslation, folder: string): Promise<Translator> {
  const { reverse, directions, device, signal, notify } = request;
  const languages = turnedRound(directions[0]);
  const model = reverse ?? join(folder, "reverse");
  if (reverse === undefined) await request.trainReverse(model);
  const translator = await Translator.load(model, { ...device, ...languages, signal, onNotice: notify });
  notify(`Back-translating with ${model}.`);
  await mkdir(folder, { recursive: true }).catch(async (error: unknown) => {
    await translator.dispose();
    throw writeFailure(folder, error);
  });
  return translator;
}

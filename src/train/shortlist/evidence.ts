/** Reads the corpora, has the model translate the plain text, and counts what goes with what. */
import { DragomanError } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import { Random } from "../../base/random.ts";
import { counted } from "../../base/wording.ts";
import { CleanCorpus } from "../../corpus/clean.ts";
import type { Corpus } from "../../corpus/corpus.ts";
import { readLines } from "../../files/lines.ts";
import type { Languages } from "../../languages/language.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";
import { asModelInput } from "../../text/controls.ts";
import { sentencesOf } from "../../text/split/sentences.ts";
import { Translator } from "../../translate/translator.ts";
import { Alignment, type IdPair } from "./alignment.ts";
import { chooseSentences } from "./choose-sentences.ts";
import type { ShortlistOptions } from "./options.ts";
import { Reservoir } from "./reservoir.ts";

const DEFAULT_SENTENCES = 30_000;
/** The sentences to translate are chosen among this many times as many. */
const CHOICE = 10;
/** Aligning a pair takes the square of its length. */
const MOST_TOKENS = 150;
const MOST_CHARACTERS = 2000;
const FEWEST_SENTENCES = 100;
/** Or a tenth of all, if that is less. */
const HELD_OUT = 300;
const SENTENCES_A_CALL = 4096;

export interface Inputs {
  readonly corpora: readonly Corpus[];
  readonly texts: readonly string[];
  readonly languages?: Languages;
  readonly subwords: SubwordPair;
  /** The most tokens that the model takes in a sentence. */
  readonly room: number;
}

/** `target` is absent until the model has translated it. */
interface Sentence {
  readonly text: string;
  readonly source: readonly number[];
  readonly target?: readonly number[];
}

class Gatherer {
  readonly alignment: Alignment;
  private sentencesRead = 0;

  constructor(
    private readonly inputs: Inputs,
    private readonly options: ShortlistOptions,
  ) {
    this.alignment = new Alignment(inputs.subwords.source.size, inputs.subwords.target.size, options.signal);
  }

  /** Learns from all but a sample, which it returns. */
  async readCorpora(sampled: number): Promise<Sentence[]> {
    const { corpora, languages, subwords } = this.inputs;
    if (corpora.length === 0) return [];
    const { format, encoding, columns, delimiter, onNotice, signal } = this.options;
    // The search for duplicates would take memory in proportion to the corpus.
    const reading = { format, encoding, columns, delimiter, onNotice, languages, keepDuplicates: true };
    const sample = new Reservoir<Sentence>(sampled);
    for await (const pairs of new CleanCorpus(corpora, reading, signal).batches()) {
      for (const [source, target] of pairs) {
        const pair = this.sentenceOf(source).map((each) => ({ ...each, target: subwords.target.encode(target) }));
        await this.learn(pair.flatMap((each) => sample.offer(each) ?? []));
      }
      this.tellRead(pairs.length);
    }
    return sample.items;
  }

  /** An even sample of the texts' sentences. */
  async readTexts(sampled: number): Promise<Sentence[]> {
    const { encoding, onNotice, signal } = this.options;
    const sample = new Reservoir<string>(sampled);
    for (const path of this.inputs.texts) {
      const before = sample.offered;
      for await (const lines of readLines(path, { encoding, onNotice })) {
        await giveWay(signal);
        const sentences = lines.flatMap((text) =>
          sentencesOf({ text, marks: new Map() }, this.inputs.languages?.source)
            .filter(({ start, end }) => end - start <= MOST_CHARACTERS)
            .map(({ start, end }) => text.slice(start, end)),
        );
        // A copy, since a slice would keep all that was read with it in memory.
        for (const sentence of sentences) sample.offer(Buffer.from(sentence).toString());
        this.tellRead(sentences.length);
      }
      if (sample.offered === before) throw new DragomanError(`${path} holds no sentence. Name a file of plain text.`);
    }
    const sentences: Sentence[] = [];
    for (const text of new Set(sample.items)) {
      await giveWay(signal);
      sentences.push(...this.sentenceOf(text));
    }
    return sentences;
  }

  async learn(sentences: readonly Sentence[]): Promise<void> {
    for (const { source, target } of sentences) if (target) await this.alignment.add([source, target]);
  }

  /** None, if it is too long. */
  private sentenceOf(given: string): Sentence[] {
    const text = asModelInput(given);
    const source = this.inputs.subwords.source.encode(text);
    return source.length > 0 && source.length <= Math.min(MOST_TOKENS, this.inputs.room) ? [{ text, source }] : [];
  }

  private tellRead(count: number): void {
    this.sentencesRead += count;
    this.options.onProgress?.({ stage: "reading", done: this.sentencesRead });
  }
}

async function translated(
  translator: Translator,
  sentences: readonly Sentence[],
  { languages, subwords }: Inputs,
  { signal, onProgress }: ShortlistOptions,
): Promise<IdPair[]> {
  const pairs: IdPair[] = [];
  while (pairs.length < sentences.length) {
    const part = sentences.slice(pairs.length, pairs.length + SENTENCES_A_CALL);
    const translations = await translator.translate(
      part.map(({ text }) => text),
      {
        ...{ ...languages, beam: 1, split: false, signal },
        onProgress: ({ done }) =>
          onProgress?.({ stage: "translating", done: pairs.length + done, total: sentences.length }),
      },
    );
    pairs.push(...part.map(({ source }, i): IdPair => [source, subwords.target.encode(translations[i].text)]));
  }
  return pairs;
}

/** `heldOut` was not learned from, and has the model's own translations. It is of the plain text, if there is any. */
export async function gatherEvidence(
  inputs: Inputs,
  options: ShortlistOptions,
): Promise<{ alignment: Alignment; heldOut: IdPair[] }> {
  const { model, source, target, device, precision, threads, signal, sentences = DEFAULT_SENTENCES } = options;
  const loading = { source, target, device, precision, threads, signal, shortlist: false } as const;
  // First, so that a device that is not there is found before the reading.
  const translator = await Translator.load(model, loading);
  try {
    const gatherer = new Gatherer(inputs, options);
    const { alignment } = gatherer;
    const plain = await gatherer.readTexts(CHOICE * Math.max(sentences, HELD_OUT));
    const parallel = await gatherer.readCorpora(HELD_OUT);
    const all = alignment.pairCount + parallel.length + plain.length;
    if (all < FEWEST_SENTENCES) {
      throw new DragomanError(
        `There ${all === 1 ? "is" : "are"} only ${counted(all, "sentence")} to learn from. ` +
          `Give at least ${FEWEST_SENTENCES}, and for a good shortlist tens of thousands.`,
      );
    }
    const pool = new Random(1).shuffle(plain.length >= FEWEST_SENTENCES || parallel.length === 0 ? plain : parallel);
    const heldOut = pool.splice(0, Math.min(HELD_OUT, Math.ceil((pool === plain ? plain.length : all) / 10)));
    await gatherer.learn(parallel);

    const sources = plain.map((sentence) => sentence.source);
    const chosen = await chooseSentences(sources, alignment.sourceCounts, sentences, signal);
    const pairs = await translated(translator, [...heldOut, ...chosen.map((i) => plain[i])], inputs, options);
    for (const pair of pairs.slice(heldOut.length)) await alignment.add(pair);
    await alignment.finish();
    return { alignment, heldOut: pairs.slice(0, heldOut.length) };
  } finally {
    await translator.dispose();
  }
}

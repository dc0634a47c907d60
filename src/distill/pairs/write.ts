/** The third stage: the files that the student is trained on. Each pair is followed by its variations. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import * as z from "zod/mini";
import { DragomanError } from "../../base/errors.ts";
import { counted, formatNumber } from "../../base/wording.ts";
import { CleanCorpus, type PassOptions, VALIDATION_CLEANING } from "../../corpus/clean.ts";
import { type Corpus, corporaOf, corpusName, corpusOptionsSchema, type Pair } from "../../corpus/corpus.ts";
import { heldOutCount } from "../../train/data/hold-out.ts";
import type { Job } from "../job.ts";
import { readSample } from "../translations.ts";
import { writeLines } from "../working-files.ts";
import { type Dropped, describeDropped, doubtAbout, noneDropped } from "./doubts.ts";
import { DEFAULT_VARIATIONS, Variations } from "./variations.ts";

export const TEACHERS_FILE = "teacher.jsonl";
export const VALIDATION_FILE = "valid.jsonl";
export const corpusFile = (index: number): string => `corpus-${index + 1}.jsonl`;

export interface PairCounts {
  /** The sentences of the sample that have a translation. */
  readonly translated: number;
  /** Of those, the ones that were not dropped. Some may be held out for validation. */
  readonly kept: number;
  readonly dropped: Dropped;
  /** The pairs of the corpora that cleaning kept. */
  readonly real: number;
  readonly variations: number;
}

const asLines = (pairs: readonly Pair[]): string[] => pairs.map((pair) => JSON.stringify(pair));

export class PairWriter {
  private readonly counts = { kept: 0, dropped: noneDropped(), real: 0, variations: 0 };
  private readonly variations: Variations;
  private readonly validationSources = new Set<string>();

  constructor(
    private readonly job: Job,
    private readonly folder: string,
  ) {
    this.variations = new Variations(job.languages, job.options.variations ?? DEFAULT_VARIATIONS, job.seed);
  }

  /**
   * Copies the real pairs and the validation text, and gives their checksums. This comes before the teacher's work, so
   * that a fault in them is found at once. They may be pipes, and flags for their format must not touch the other files.
   */
  async copyGiven(): Promise<{ corpora: string; validation: string }> {
    const { corpora, options } = this.job;
    const validation =
      options.valid === undefined
        ? ""
        : await this.copy(this.cleaned(corporaOf(options.valid), VALIDATION_CLEANING), VALIDATION_FILE, (pair) => {
            this.validationSources.add(pair[0]);
            return [pair];
          });
    const checksums: string[] = [];
    for (const [index, corpus] of corpora.entries()) checksums.push(await this.copyReal(corpus, corpusFile(index)));
    return { corpora: checksums.join(), validation };
  }

  /** `translated` of the first `size` sentences have a translation. */
  async writeTeachers(size: number, translated: number): Promise<PairCounts> {
    const { job, counts, folder } = this;
    const { minConfidence, valid, validation = true, onProgress } = job.options;
    // They are held out here, where none of their variations can reach the training text.
    const wanted = valid === undefined && validation ? heldOutCount(translated) : 0;
    const heldOut: Pair[] = [];
    let done = 0;
    const learned = async function* (this: PairWriter): AsyncGenerator<string[]> {
      for await (const batch of readSample(job, size)) {
        const pairs: Pair[] = [];
        for (const taught of batch) {
          if (typeof taught === "string") continue;
          done++;
          const doubt = this.validationSources.has(taught.source) ? "validation" : doubtAbout(taught, minConfidence);
          if (doubt) counts.dropped[doubt]++;
          // Every other one, so that some are left however many are dropped.
          else if (counts.kept++ % 2 === 1 && heldOut.length < wanted) {
            heldOut.push([taught.source, taught.target]);
            this.validationSources.add(taught.source);
          } else pairs.push(...this.withVariations([taught.source, taught.target]));
        }
        onProgress?.({ stage: "pairing", done, total: translated });
        yield asLines(pairs);
      }
    };
    await writeLines(join(folder, TEACHERS_FILE), learned.call(this));
    if (counts.kept === 0) {
      throw new DragomanError(
        `None of the teacher's translations is fit to learn from: ${describeDropped(counts.dropped)}. ` +
          `Check that the text's language is ${job.languages.source}, or name a better teacher and another folder.`,
      );
    }
    if (heldOut.length > 0) await writeLines(join(folder, VALIDATION_FILE), [asLines(heldOut)]);
    return { translated, ...counts };
  }

  /** With another name or a stop, a sentence may well be one of the validation text. */
  private withVariations(pair: Pair): Pair[] {
    const others = this.variations.of(pair).filter(([source]) => !this.validationSources.has(source));
    this.counts.variations += others.length;
    return [pair, ...others];
  }

  /** They are cleaned before they are varied: a repeat's variation is new, and shifts are found by a pair's neighbours. */
  private async copyReal(corpus: Corpus, name: string): Promise<string> {
    const pairs = this.cleaned([corpus], { surveys: true, scratchFolder: this.folder });
    const checksum = await this.copy(pairs, name, (pair) => this.withVariations(pair));
    const said = `${corpusName(corpus)}: ${pairs.describe().join(" ")}`;
    if (pairs.counts.kept === 0) throw new DragomanError(`${said} Mend the corpus, or leave out --filter.`);
    if (pairs.counts.kept < pairs.counts.read) this.job.notify(said);
    this.counts.real += pairs.counts.kept;
    return checksum;
  }

  private cleaned(corpora: readonly Corpus[], changes: PassOptions): CleanCorpus {
    const { options, languages, notify: onNotice } = this.job;
    const given = z.object(corpusOptionsSchema.shape).parse(options);
    return new CleanCorpus(corpora, { ...given, languages, onNotice, ...changes }, options.signal);
  }

  private async copy(corpus: CleanCorpus, name: string, pairsFor: (pair: Pair) => Pair[]): Promise<string> {
    const hash = createHash("sha256");
    async function* lines(): AsyncGenerator<string[]> {
      for await (const pairs of corpus.batches()) {
        for (const [source, target] of pairs) hash.update(`${source}\t${target}\n`);
        yield asLines(pairs.flatMap(pairsFor));
      }
    }
    await writeLines(join(this.folder, name), lines());
    return hash.digest("hex");
  }
}

export function describeCounts({ translated, kept, dropped, real, variations }: PairCounts): string[] {
  const added = [
    ...(real > 0 ? [counted(real, "real pair")] : []),
    ...(variations > 0 ? [counted(variations, "variation")] : []),
  ];
  return [
    `Kept ${formatNumber(kept)} of the teacher's ${counted(translated, "translation")}${added.length > 0 ? `, and added ${added.join(" and ")}` : ""}.`,
    ...(kept < translated ? [`Left out ${describeDropped(dropped)}.`] : []),
  ];
}

/** The third stage: the files that the student is trained on. Each pair is followed by its variations. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { DragomanError } from "../../base/errors.ts";
import { counted, formatNumber } from "../../base/wording.ts";
import { CleanCorpus, VALIDATION_CLEANING } from "../../corpus/clean.ts";
import { type Corpus, corporaOf, type Pair } from "../../corpus/corpus.ts";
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
  /** The pairs of the corpora, before `train` has cleaned them. */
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
        : await this.copy(corporaOf(options.valid), VALIDATION_FILE, (pair) => {
            this.validationSources.add(pair[0]);
            return [pair];
          });
    const checksums: string[] = [];
    for (const [index, corpus] of corpora.entries()) {
      const copied = this.copy([corpus], corpusFile(index), (pair) => {
        this.counts.real++;
        return this.withVariations(pair);
      });
      checksums.push(await copied);
    }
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
          else if (counts.kept++ % 2 === 1 && heldOut.length < wanted) heldOut.push([taught.source, taught.target]);
          else pairs.push(...this.withVariations([taught.source, taught.target]));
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

  private withVariations(pair: Pair): Pair[] {
    const others = this.variations.of(pair);
    this.counts.variations += others.length;
    return [pair, ...others];
  }

  private async copy(corpora: readonly Corpus[], name: string, pairsFor: (pair: Pair) => Pair[]): Promise<string> {
    const { languages, notify: onNotice } = this.job;
    const { format, encoding, columns, delimiter, signal } = this.job.options;
    const keepEmpty = name !== VALIDATION_FILE && this.job.options.keepEmpty;
    const reading = { format, encoding, columns, delimiter, languages, onNotice, ...VALIDATION_CLEANING, keepEmpty };
    const hash = createHash("sha256");
    async function* lines(): AsyncGenerator<string[]> {
      for await (const pairs of new CleanCorpus(corpora, reading, signal).batches()) {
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

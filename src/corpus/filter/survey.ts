/** Names a corpus that is swapped or shifted as a whole, while it streams past. */
import { counted, formatNumber } from "../../base/wording.ts";
import type { Languages } from "../../languages/language.ts";
import type { Pair } from "../pair.ts";
import { runsAgainst, runsBackwards } from "./orientation.ts";
import { Sample } from "./sample.ts";
import { ShiftFinder } from "./shifts.ts";

const SAMPLED_PAIRS = 300;

export interface CorpusFault {
  readonly corpus: string;
  readonly kind: "swapped" | "shifted";
  readonly message: string;
}

/** Of corpora that are read one after another, and should all run one way. */
export class Survey {
  readonly faults: CorpusFault[] = [];
  private sample = new Sample(SAMPLED_PAIRS);
  private shifts = new ShiftFinder();
  /** The first that is not known to be swapped. */
  private model?: { readonly corpus: string; readonly pairs: readonly Pair[] };

  async add(pairs: readonly Pair[]): Promise<void> {
    for (const pair of pairs) this.sample.offer(pair);
    await this.shifts.add(pairs);
  }

  /** Gives the faults of the corpus whose pairs have been added. */
  async endCorpus(corpus: string, languages?: Languages): Promise<CorpusFault[]> {
    const messages = { swapped: await this.describeSwap(corpus, languages), shifted: await this.describeShift(corpus) };
    [this.sample, this.shifts] = [new Sample(SAMPLED_PAIRS), new ShiftFinder()];
    const faults = (["swapped", "shifted"] as const).flatMap((kind) => {
      const message = messages[kind];
      return message === undefined ? [] : { corpus, kind, message };
    });
    this.faults.push(...faults);
    return faults;
  }

  private async describeSwap(corpus: string, languages?: Languages): Promise<string | undefined> {
    const { pairs } = this.sample;
    const remedy = "Turn a table round with --columns 2,1, or swap the two files' names.";
    const isBackwards = languages && (await runsBackwards(pairs, languages));
    if (languages && isBackwards) {
      const { source, target } = languages;
      return `${corpus} seems swapped: it runs from ${target} to ${source}, but is read as ${source} to ${target}. ${remedy}`;
    }
    if (isBackwards === undefined && this.model && runsAgainst(pairs, this.model.pairs)) {
      return `${corpus} seems swapped: it runs the other way from ${this.model.corpus}. ${remedy}`;
    }
    this.model ??= { corpus, pairs };
    return undefined;
  }

  private async describeShift(corpus: string): Promise<string | undefined> {
    await this.shifts.finish();
    const { shift, shiftedPairs, judgedPairs } = this.shifts;
    if (!shift) return undefined;
    const part = `about ${counted(shiftedPairs, "pair")}, starting near pair ${formatNumber(shift.from + 1)}`;
    const where = `${counted(Math.abs(shift.lines), "line")} ${shift.lines > 0 ? "below" : "above"}`;
    return (
      `${corpus} seems shifted: ${shiftedPairs === judgedPairs ? "throughout" : `in ${part}`}, a translation stands ${where} its source. ` +
      "Look for a line that one side lacks, or has too many."
    );
  }
}

/** One sentence through the model: dress it, try stand-ins, check the output, and repair it. */
import type { Hypothesis } from "../search/beam.ts";
import { dressed, inUsualCase, isInCapitals } from "../text/dress.ts";
import { needsNoSpaces } from "../text/letters.ts";
import { withoutLoops } from "../text/loops.ts";
import { type Draft, draftOf, type Filled, isSlot, type Part, type Slot } from "../text/parts.ts";
import { place } from "../text/placing.ts";
import { keepsStructure, partsIn } from "../text/render.ts";
import { isCommonWord, withAlignedTerms, withEverySlot, withoutInventions } from "../text/repair.ts";
import { Repertoire } from "../text/repertoire.ts";
import { type Located, locate, MOST_SLOTS, type StandIn, StandIns } from "../text/stand-ins.ts";
import type { Channel } from "./channel.ts";
import { type Fault, faultsOf } from "./faults.ts";
import type { SentenceAttention } from "./translation.ts";

/** Models learn from sentences, and lose their way in anything much longer. */
const MOST_TOKENS = 128;
const MOST_ATTEMPTS = 4;
/** From this many tokens on, a translation with less than this share of the source's length may have lost a clause. */
const SHORTFALL = { tokens: 16, share: 0.7 };

export interface SentenceResult {
  /** Best first. */
  readonly candidates: readonly { readonly parts: readonly Part[]; readonly score: number }[];
  readonly inCapitals: boolean;
  readonly seemsShort: boolean;
  readonly faults: readonly Fault[];
  readonly attention?: SentenceAttention;
}

/** Why a sentence should go in halves instead. `marks`: its tags or placeholders could not be arranged. */
export type Refusal = "long" | "marks";

/** A hypothesis as text, with what was found in it. */
interface Reading extends Located {
  readonly hypothesis: Hypothesis;
  readonly text: string;
  readonly length: number;
  readonly loops: boolean;
  readonly doubtful: readonly string[];
}

interface Attempt {
  readonly draft: Draft;
  readonly standIns: readonly StandIn[];
  readonly source: readonly number[];
  readonly readings: readonly Reading[];
}

export class Sentence {
  private readonly parts: readonly Part[];
  private readonly slots: readonly Slot[];
  private readonly words: string;
  private readonly inCapitals: boolean;
  private readonly known: { readonly source: Repertoire; readonly target: Repertoire };

  constructor(
    parts: readonly Part[],
    private readonly channel: Channel,
    language: string | undefined,
  ) {
    const { source, target } = channel.model.subwords;
    this.known = { source: Repertoire.of(source), target: Repertoire.of(target) };
    const readable = parts.map((part) => (typeof part === "string" ? this.known.source.readable(part) : part));
    this.inCapitals = isInCapitals(wordsIn(readable));
    this.parts = this.inCapitals ? inUsualCase(readable, this.known.source, language) : readable;
    this.slots = parts.filter(isSlot);
    this.words = wordsIn(this.parts);
  }

  /** Undefined if the model wrote no word. */
  async translate(): Promise<SentenceResult | Refusal | undefined> {
    const attempt = this.slots.length <= MOST_SLOTS ? await this.bestAttempt() : undefined;
    if (!attempt) return "long";
    const { source, readings } = attempt;
    const [best] = readings;
    if (!/[\p{L}\p{N}]/u.test(best.text)) return undefined;

    const sound = readings.filter((each) => each === best || (each.failed.length === 0 && !each.loops && each.text));
    const arranged = await Promise.all(sound.map((reading) => this.arrange(attempt, reading)));
    if (!arranged[0]) return "marks";
    return {
      candidates: arranged.flatMap((parts, i) => (parts ? [{ parts, score: sound[i].hypothesis.score }] : [])),
      inCapitals: this.inCapitals,
      seemsShort: seemsShort(attempt),
      faults: faultsOf(this.words, wordsIn(arranged[0]), best),
      attention: await this.channel.attention(source, best.hypothesis),
    };
  }

  /** Gives other stand-ins to the slots whose own were lost or doubled, until all come through. */
  private async bestAttempt(): Promise<Attempt | undefined> {
    const standIns = new StandIns(this.slots, this.words, (text) => this.known.source.knows(text));
    const failures = ({ readings: [{ failed }], standIns }: Attempt): number =>
      failed.reduce((sum, slot) => sum + (standIns[slot].isPlain ? 1.5 : 1), 0);
    let best: Attempt | undefined;
    for (let round = 0; round < MOST_ATTEMPTS; round++) {
      const attempt = await this.attempt(standIns.current);
      if (!attempt) break;
      if (!best || failures(attempt) < failures(best)) best = attempt;
      if (!standIns.replace(attempt.readings[0].failed)) break;
    }
    return best;
  }

  /** Undefined if the sentence is too long. */
  private async attempt(standIns: readonly StandIn[]): Promise<Attempt | undefined> {
    const { subwords } = this.channel.model;
    const draft = draftOf(
      this.parts,
      standIns.map(({ source }) => source),
    );
    const { text, undress } = dressed(draft.text, this.known.source, this.known.target, this.channel.readsFragments);
    const source = subwords.source.encode(text);
    if (source.length > Math.min(MOST_TOKENS, this.channel.room)) return undefined;

    const unwanted = this.unwanted();
    const readings = (await this.channel.search(source)).map((hypothesis): Reading => {
      const tokens = withoutLoops(hypothesis.tokens, source, (unit) => subwords.target.decode(unit));
      const { text: written, doubtful } = this.channel.read(tokens, text);
      const output = withoutInventions(written, text, unwanted);
      const styled = undress(output);
      const loops = tokens !== hypothesis.tokens;
      return { hypothesis, text: styled, length: tokens.length, loops, doubtful, ...locate(styled, standIns) };
    });
    const [best] = readings;
    if (best.failed.some((slot) => isCommonWord(standIns[slot]))) {
      const alignment = await this.channel.align(draft, { text: best.text, slots: best.found });
      readings[0] = { ...best, ...withAlignedTerms(best, standIns, alignment) };
    }
    return { draft, standIns, source, readings };
  }

  /** What the model was not shown and must not write: braces, and doubles of what is kept, unless those are its words. */
  private unwanted(): string[] {
    const kept = this.parts.flatMap((part) => {
      if (typeof part === "string") return [];
      return isSlot(part) && (part.plain || this.known.target.knows(part.output)) ? [] : part.output;
    });
    return [...new Set(kept), ...["{", "}"].filter((brace) => !this.words.includes(brace))];
  }

  /** A reading with all the sentence's slots and inserts. Undefined if they cannot keep their structure in it. */
  private async arrange({ draft, standIns }: Attempt, reading: Reading): Promise<Part[] | undefined> {
    const { text, found, failed } = reading;
    const filled: Filled =
      failed.length === 0
        ? { text, slots: found.filter((span) => span !== undefined) }
        : withEverySlot(text, reading, standIns, await this.channel.align(draft, { text, slots: found }));
    let parts = partsIn(filled, this.slots, []);
    if (draft.inserts.length > 0) {
      const alignment = await this.channel.align(draft, filled);
      const placed = place(draft.inserts, alignment);
      if (!placed) return undefined;
      const offsetOf = (gap: number): number => alignment.target[gap]?.start ?? filled.text.length;
      parts = partsIn(
        filled,
        this.slots,
        placed.map(({ insert, gap }) => ({ insert, at: offsetOf(gap) })),
      );
    }
    return this.slots.length === 0 || keepsStructure(this.parts, parts) ? parts : undefined;
  }
}

/** Languages differ in both tokens and characters, so a translation must fall short in both. */
function seemsShort({ draft, source, readings: [{ hypothesis, loops, length, text }] }: Attempt): boolean {
  if (source.length < SHORTFALL.tokens || (hypothesis.cut && !loops)) return false;
  const hasFewCharacters = text.length < SHORTFALL.share * draft.text.length || needsNoSpaces(draft.text);
  return hasFewCharacters && length < SHORTFALL.share * source.length;
}

const wordsIn = (parts: readonly Part[]): string => parts.filter((part) => typeof part === "string").join(" ");

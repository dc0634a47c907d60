/** A sentence as the model is shown it: in ordinary case and punctuation, with a stand-in for each slot. */
import { type Draft, draftOf, isSlot, type Part, type Slot } from "../parts.ts";
import { Repertoire } from "../repertoire.ts";
import type { SteeredModel } from "../steer/steered-model.ts";
import { type Dressed, dressed, inUsualCase, isInCapitals } from "./dress.ts";
import { MOST_SLOTS, type StandIn, StandIns } from "./stand-ins.ts";

/** Models learn from sentences, and lose their way in anything much longer. */
const MOST_TOKENS = 128;

export interface Shown extends Dressed {
  /** The sentence before it was dressed. */
  readonly draft: Draft;
  readonly standIns: readonly StandIn[];
  readonly ids: readonly number[];
}

export const wordsIn = (parts: readonly Part[]): string => parts.filter((part) => typeof part === "string").join(" ");

export class Sentence {
  readonly parts: readonly Part[];
  readonly slots: readonly Slot[];
  /** All that is outside the slots. */
  readonly words: string;
  readonly inCapitals: boolean;
  private readonly known: { readonly source: Repertoire; readonly target: Repertoire };
  /** Absent if there are too many slots. */
  private readonly standIns?: StandIns;

  constructor(
    parts: readonly Part[],
    private readonly steered: SteeredModel,
    language: string | undefined,
  ) {
    const { source, target } = steered.model.subwords;
    this.known = { source: Repertoire.of(source), target: Repertoire.of(target) };
    const readable = parts.map((part) => (typeof part === "string" ? this.known.source.readable(part) : part));
    this.inCapitals = isInCapitals(wordsIn(readable));
    this.parts = this.inCapitals ? inUsualCase(readable, this.known.source, language) : readable;
    this.slots = parts.filter(isSlot);
    this.words = wordsIn(this.parts);
    if (this.slots.length <= MOST_SLOTS) {
      this.standIns = new StandIns(this.slots, this.words, (text) => this.known.source.knows(text));
    }
  }

  /** With the present stand-ins. Undefined if the sentence is too long. */
  show(): Shown | undefined {
    if (!this.standIns) return undefined;
    const { steered, known } = this;
    const standIns = this.standIns.current;
    const draft = draftOf(
      this.parts,
      standIns.map(({ source }) => source),
    );
    // T5 translates words in small letters well, and its vocabulary is too mixed to show how a German word is written.
    const { text, undress } = dressed(draft.text, known.source, known.target, steered.hasPrefix);
    const ids = steered.model.subwords.source.encode(text);
    return ids.length > Math.min(MOST_TOKENS, steered.room) ? undefined : { text, undress, draft, standIns, ids };
  }

  /** Returns false if none of these slots has another stand-in to try. */
  replaceStandIns(slots: readonly number[]): boolean {
    return this.standIns?.replace(slots) ?? false;
  }

  /** What the model was not shown and must not write: braces, and doubles of what is kept, unless those are its words. */
  unwanted(): string[] {
    const kept = this.parts.flatMap((part) => {
      if (typeof part === "string") return [];
      return isSlot(part) && (part.plain || this.known.target.knows(part.output)) ? [] : part.output;
    });
    return [...new Set(kept), ...["{", "}"].filter((brace) => !this.words.includes(brace))];
  }
}

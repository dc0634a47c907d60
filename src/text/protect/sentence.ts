/** A sentence as the model is shown it: in ordinary case and punctuation, with a stand-in for each slot. */
import { compact } from "../../base/compact.ts";
import type { Document } from "../document.ts";
import { type Span, spanOf } from "../marked.ts";
import { type Carving, carved, type Draft, draftOf, isSlot, type Part, type Slot } from "../parts.ts";
import { Repertoire } from "../repertoire.ts";
import { valuesIn } from "../values/values.ts";
import { CAPITALISED, inUsualCase, isInCapitals, isInTitleCase, withCopiedCapitals, withoutTitleCase } from "./case.ts";
import { type Dressed, dressed } from "./dress.ts";
import { withRoles } from "./roles.ts";
import { hasRoomFor, type StandIn, StandIns } from "./stand-ins.ts";

/** Models learn from sentences, and lose their way in anything much longer. */
export const MOST_TOKENS = 128;

export interface Shown extends Dressed {
  /** The sentence before it was dressed. */
  readonly draft: Draft;
  readonly standIns: readonly StandIn[];
  readonly ids: readonly number[];
}

export const wordsIn = (parts: readonly Part[]): string => parts.filter((part) => typeof part === "string").join(" ");

export class Sentence {
  readonly slots: readonly Slot[];
  /** All that is outside the slots. */
  readonly words: string;
  readonly known: { readonly source: Repertoire; readonly target: Repertoire };
  /** Absent if there are too many slots. */
  private readonly standIns?: StandIns;

  private constructor(
    readonly document: Document,
    readonly parts: readonly Part[],
    /** What the input had in place of ordinary case: capitals, or this title. */
    private readonly style: { readonly inCapitals: boolean; readonly title?: string },
    earlier?: StandIns,
  ) {
    const { target } = document.steered.model.subwords;
    this.known = { source: document.repertoire, target: Repertoire.of(target) };
    this.slots = parts.filter(isSlot);
    this.words = wordsIn(parts);
    if (hasRoomFor(this.slots)) {
      this.standIns = new StandIns(this.slots, this.words, {
        known: this.known.source,
        customs: document.customs,
        earlier,
      });
    }
  }

  static of(document: Document, original: readonly Part[]): Sentence {
    const { repertoire: known, languages, customs } = document;
    let parts = withRoles(original, customs).map((part) =>
      typeof part === "string" ? compact(known.readable(part)) : part,
    );
    const inCapitals = isInCapitals(wordsIn(parts));
    const title = !inCapitals && isInTitleCase(parts, known, languages.source) ? wordsIn(parts) : undefined;
    if (inCapitals) parts = inUsualCase(parts, known, languages.source);
    if (title) parts = withoutTitleCase(parts, known);

    const inCase = (text: string): string => (inCapitals ? text.toLocaleUpperCase(languages.target) : text);
    const values = (words: string): Carving[] =>
      valuesIn(words, customs).map(({ start, end, written, simpler, find }) => ({
        ...{ start, end, output: inCase(written), isNumber: true, simpler },
        plain: {
          ...{ source: words.slice(start, end), targets: [written] },
          find: (output) => find(output).map((found) => ({ ...found, text: inCase(found.text) })),
        },
      }));
    return new Sentence(document, carved(parts, values), { inCapitals, title });
  }

  get inCapitals(): boolean {
    return this.style.inCapitals;
  }

  /** Gives words of a translation the case of the input. */
  inOwnCase(words: string): string {
    const { inCapitals, title } = this.style;
    if (inCapitals) return words.toLocaleUpperCase(this.document.languages.target);
    return title ? withCopiedCapitals(words, title) : words;
  }

  /** The same sentence with these names in slots. Undefined if it has no room for them. */
  hiding(names: readonly string[]): Sentence | undefined {
    // A name is hidden whole, with those of its parts that came through.
    const isPart = (word: string): boolean =>
      names.includes(word) || (word.length > 1 && !this.known.source.isSmallAsARule(word));
    const find = (words: string): Carving[] =>
      runsOf(words, isPart)
        .filter(({ start, end }) =>
          words
            .slice(start, end)
            .split(/[ -]/)
            .some((word) => names.includes(word)),
        )
        .map(({ start, end }) => {
          const name = words.slice(start, end);
          // A model keeps the grammar of "plan B" only with another letter, or a number.
          const isLetter = name.length === 1;
          return {
            start,
            end,
            output: name,
            isNumber: isLetter,
            simpler: isLetter ? ["B", "A"] : undefined,
          };
        });
    const sentence = new Sentence(this.document, carved(this.parts, find), this.style, this.standIns);
    return sentence.standIns && sentence;
  }

  /** With the present stand-ins. Undefined if the sentence is too long. */
  show({ isBare = false } = {}): Shown | undefined {
    if (!this.standIns) return undefined;
    const { known } = this;
    const { steered } = this.document;
    const standIns = this.standIns.current;
    const draft = draftOf(
      this.parts,
      standIns.map(({ source }) => source),
    );
    // T5 translates words in small letters well, and its vocabulary is too mixed to show how a German word is written.
    const keepsCase = steered.hasPrefix || draft.slots[0]?.start === 0;
    const { text, undress } = dressed(draft.text, known.source, known.target, { keepsCase, isBare });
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

/** The rows of words with a capital that pass the test. */
function runsOf(text: string, passes: (word: string) => boolean): Span[] {
  const runs: Span[] = [];
  for (const match of text.matchAll(CAPITALISED)) {
    if (!passes(match[0])) continue;
    const last = runs.at(-1);
    const goesOn = last && /^[ -]$/.test(text.slice(last.end, match.index)) && match[0].length > 1;
    runs.push({ start: goesOn ? (runs.pop() as Span).start : match.index, end: spanOf(match).end });
  }
  return runs;
}

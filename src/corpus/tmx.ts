import { DragomanError } from "../base/errors.ts";
import type { TextFile } from "../files/lines.ts";
import { closeness, languageCalled } from "../languages/labels.ts";
import type { Languages } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import { tooManyLanguages } from "./header.ts";
import { withOpening } from "./opening.ts";
import type { CorpusOptions } from "./options.ts";
import { normalPair, type Pair, type PairBatch } from "./pair.ts";
import { readUnits, type Unit, type Variant } from "./tmx-units.ts";
import { Unsettled } from "./unsettled.ts";

const MOST_LANGUAGE_TAGS = 1000;

/** Streams the pairs of a translation memory. A unit that lacks a language has an empty side, for cleaning to count. */
export function readTmx(file: TextFile, options: CorpusOptions): AsyncGenerator<PairBatch> {
  const { name } = file;
  async function* read(opening: Unit[], batches: AsyncIterable<Unit[]>): AsyncGenerator<PairBatch> {
    if (opening.length === 0) return;
    const languages = options.languages ?? statedLanguages(name, opening);
    const matcher = new LanguageMatcher(name, languages);
    let anyWhole = false;
    for await (const units of batches) {
      const pairs = units.flatMap((unit) => matcher.pairsOf(unit));
      anyWhole ||= pairs.some(([source, target]) => source !== "" && target !== "");
      yield { pairs, languages };
    }
    if (anyWhole) return;
    throw new Unsettled(
      `${name} has no unit with both sides of ${pairFlag(languages)}. ` +
        `Its languages are ${matcher.tags().slice(0, 50).join(", ")}.`,
      "Name two of them with --pair.",
    );
  }
  const lengthOf = (unit: Unit): number => unit.variants.reduce((sum, { text }) => sum + text.length + 1, 0);
  return withOpening(readUnits(file), lengthOf, read);
}

const standard = (tag: string): string => languageCalled(tag) ?? tag.toLowerCase();

function statedLanguages(name: string, units: readonly Unit[]): Languages {
  const tags = new Set(units.flatMap(({ variants }) => variants.map(({ language }) => language)));
  const codes = [...new Set([...tags].slice(0, 50).map(standard))];
  if (codes.length > 2) throw tooManyLanguages(name, codes);
  if (codes.length < 2) throw new Unsettled(`${name} starts with no translations.`, "Name its languages with --pair.");
  const [first, second] = codes.map((code) => closeness(code, units[0].original ?? ""));
  const [source, target] = second > first ? codes.toReversed() : codes;
  return { source, target };
}

/** Gives the variants of a unit to the two sides. */
class LanguageMatcher {
  /** How well each tag fits the source and the target. Asking Intl for every variant would be slow. */
  private readonly fits = new Map<string, readonly [number, number]>();

  constructor(
    private readonly name: string,
    private readonly languages: Languages,
  ) {}

  tags(): string[] {
    return [...this.fits.keys()];
  }

  /** More than one pair if the unit has other wordings in the same language. */
  pairsOf(unit: Unit): Pair[] {
    const [sources, targets] = [this.sideOf(unit, 0), this.sideOf(unit, 1)];
    const textAt = (side: Variant[], index: number): string => (side[index] ?? side[0])?.text ?? "";
    const length = Math.max(1, sources.length, targets.length);
    return Array.from({ length }, (_, index) => normalPair(textAt(sources, index), textAt(targets, index)));
  }

  private sideOf({ variants, original = "", line }: Unit, side: 0 | 1): Variant[] {
    const score = ({ language }: Variant): number => this.fitsOf(language, original)[side];
    const best = variants.reduce((most, variant) => Math.max(most, score(variant)), 1);
    const chosen = variants.filter((variant) => score(variant) === best);
    const rival = chosen.find(({ language }) => language.toLowerCase() !== chosen[0].language.toLowerCase());
    if (!rival) return chosen;
    const example = { ...this.languages, [side === 0 ? "source" : "target"]: standard(rival.language) };
    throw new Unsettled(
      `${this.name}, line ${line}: both ${chosen[0].language} and ${rival.language} fit ${pairFlag(this.languages)}.`,
      `Choose one, as in --pair ${pairFlag(example)}.`,
    );
  }

  private fitsOf(tag: string, original: string): readonly [number, number] {
    let fits = this.fits.get(tag);
    if (fits) return fits;
    if (this.fits.size === MOST_LANGUAGE_TAGS) {
      throw new DragomanError(`${this.name} names over ${MOST_LANGUAGE_TAGS} languages. Export two of them.`);
    }
    const [source, target] = [this.languages.source, this.languages.target].map((code) => fitOf(tag, code, original));
    fits = [source > target ? source : 0, target > source ? target : 0];
    this.fits.set(tag, fits);
    return fits;
  }
}

/** `en-US` serves for `en`, the more so if it is the file's source, but `pt-PT` does not for `pt-BR`. */
function fitOf(tag: string, code: string, original: string): number {
  const [shorter, longer] = [standard(tag), standard(code)].sort((a, b) => a.length - b.length);
  if (shorter === longer) return 3;
  if (!longer.startsWith(`${shorter}-`)) return 0;
  return closeness(tag, original) === 2 ? 2 : 1;
}

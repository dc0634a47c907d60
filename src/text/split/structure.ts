/**
 * The signs that give a sentence its shape. A strong model keeps them, and is left to. If a model cannot read one, or
 * has lost it, the parts are translated one by one.
 */
import { hasLetter } from "../letters.ts";
import { isSymbol, MARK, type MarkedText, type Span, spanOf } from "../marked.ts";
import type { Repertoire } from "../repertoire.ts";
import { trimmed } from "./sentences.ts";

export interface Construct {
  /**
   * - `cut`: the parts are translated where they stand.
   * - `aside`: they are taken out, and go back at the matching place in the rest's translation.
   * - `noun`, `speech`: they are taken out, and the rest is translated round a stand-in.
   */
  readonly remedy: "cut" | "aside" | "noun" | "speech";
  /** The whole of it, signs included. */
  readonly span: Span;
  readonly parts: readonly Span[];
  /** The model does not know one of its signs. */
  readonly isUnreadable: boolean;
  survivesIn(output: string): boolean;
}

interface Shape {
  readonly remedy: Construct["remedy"];
  /** Finds the construct. Without one, it is the whole sentence. */
  readonly pattern?: RegExp;
  /** The signs inside it. */
  readonly signs: RegExp;
  /** Each match of these in a translation is one of the constructs, or for a `cut`, one of its signs with words after.
   * Without it, a construct survives unless its words were copied. */
  readonly kept?: RegExp;
  /** Its parts are the items of a menu or a path. */
  readonly areLabels?: boolean;
}

const { raw } = String;
const WORDS = raw`[^\p{L}\p{N}]{0,9}[\p{L}\p{N}]`;
const DASH = raw`(?: [–-] | ?— ?| -- )`;
const NO_DASH = `(?:(?!${DASH}).)*`;
const QUOTE = `["“”„«»「」]`;
const re = (source: string): RegExp => new RegExp(source, "gu");

/** The first that fails decides, so the loosest bond comes first. */
// biome-ignore format: a table
const SHAPES: readonly Shape[] = [
  { remedy: "cut", areLabels: true, signs: re(raw` (?:[|>»›→•·/]|->|>>|::) |(?<=\p{L})\|(?=\p{L})`), kept: re(raw`(?<=[\p{L}\p{N}][^|>»›→•·/]{0,9})(?:[|>»›→•·/]|::)(?! ?[,;])(?=${WORDS})`) },
  { remedy: "aside", pattern: re(raw`(?<= )\((?=[^()]*?\p{L}{2})[^()]*\)`), signs: re("[()]"), kept: re(raw`[(（][^()（）]*[\p{L}\p{N}][^()（）]*[)）]`) },
  { remedy: "aside", pattern: re(raw`(?<= )\[(?=[^\[\]]*?\p{L}{2})[^\[\]]*\]`), signs: re(raw`[\[\]]`), kept: re(raw`[\[(【][^\[\]]*[\p{L}\p{N}][^\[\]]*[\])】]`) },
  // Speech, and who spoke: "Where?" she asked.
  { remedy: "speech", pattern: re(raw`(?<=^${QUOTE})[^"“”„«»]+(?:[?!](?=${QUOTE})|(?=,${QUOTE}|${QUOTE},))(?=,?${QUOTE},? [\p{L}\ufffc][^"“”„«»]*$)`), signs: re("$^"), kept: re(raw`^(?!${QUOTE})|^${QUOTE}[^"“”„«»]+${QUOTE}(?=[^"“”„«»]*$)${WORDS}`) },
  // A model may leave a quoted sentence as it is: She said: "Go home."
  { remedy: "cut", pattern: re(raw`(?<=[:,] ${QUOTE})[^"“”„«» ]+ [^"“”„«»]+[.?!](?=${QUOTE}$)`), signs: re("$^") },
  { remedy: "cut", signs: re(raw`(?<=:) `), kept: re(raw`(?:(?<!\d):|:(?!\d)|：)(?=${WORDS})`) },
  { remedy: "cut", signs: re(raw`(?<=\.\.\.|…) `), kept: re(raw`(?:\.\.\.|…)(?=${WORDS})`) },
  // Two dashes enclose an aside, and more make a list.
  { remedy: "aside", pattern: re(raw`(?<=\S)(?=${DASH})(?<=^${NO_DASH})${DASH}(?:(?!${DASH})\P{L})*\p{L}${NO_DASH}${DASH}(?=\S)(?=${NO_DASH}$)`), signs: re(DASH), kept: re(raw`(?: [–-]|—).*\p{L}.*(?: [–-]|—)|[(（].*[)）]`) },
  { remedy: "cut", signs: re(DASH), kept: re(raw`(?: [–-]|—|[:;])(?=${WORDS})`) },
  // tea/coffee/water, but not and/or or km/h
  { remedy: "noun", pattern: re(raw`(?<![\p{L}/])(?!and/or|s?he/s?he|his/her|him/her)\p{L}{2,}(?:/\p{L}{2,})+`), signs: re("/"), kept: re(raw`[\p{L}-]+(?: ?/ ?[\p{L}-]+)+`) },
];

const ANY_SIGN = /[|>»›→•·/:([…—"“„«\ufffc]| [–-]|\.\.\./;

/** Up to three words, which end no sentence. */
const LABEL = /^[^ ]+(?: [^ ]+){0,2}(?<![.!?])$/;

/**
 * Among others, a label passes for a name and is copied. Alone, it gets further tries. Those would spoil a real name,
 * so all the labels must be of ordinary words.
 */
function copiesALabel(labels: readonly string[], output: readonly string[], known: Repertoire): boolean {
  const isOrdinary = (word: string): boolean => known.piecesOf(word.toLowerCase()) === 1 && known.isSmallAsARule(word);
  const isSafe = (label: string): boolean =>
    LABEL.test(label) && (label.match(/\p{Lu}\p{L}*/gu) ?? []).every(isOrdinary);
  return labels.some((label) => /\p{Ll}{2}/u.test(label) && output.includes(label)) && labels.every(isSafe);
}

/** Those of a sentence, in the order of the table. */
export function constructsOf(marked: MarkedText, sentence: Span, known: Repertoire): Construct[] {
  const hidden = marked.text.slice(sentence.start, sentence.end);
  if (!ANY_SIGN.test(hidden)) return [];
  // A sign that the model does not know is a mark by now.
  const text = hidden.replaceAll(MARK, (_, at: number) => {
    const mark = marked.marks.get(sentence.start + at);
    return isSymbol(mark) && mark?.isUnknown && mark.written.length === 1 ? mark.written : MARK;
  });
  const placed = ({ start, end }: Span): Span => ({ start: sentence.start + start, end: sentence.start + end });

  return SHAPES.flatMap(({ remedy, pattern, signs, kept, areLabels }) => {
    const spans = pattern ? Array.from(text.matchAll(pattern), spanOf) : [{ start: 0, end: text.length }];
    return spans.flatMap((span): Construct[] => {
      const cuts = Array.from(text.slice(span.start, span.end).matchAll(signs), ({ index, 0: sign }) => ({
        ...{ start: span.start + index, end: span.start + index + sign.length },
      }));
      const stretches = [...cuts, { start: span.end, end: span.end }].map(({ start }, i) => ({
        start: cuts[i - 1]?.end ?? span.start,
        end: start,
      }));
      const parts = stretches.flatMap((stretch) => trimmed(marked, placed(stretch)) ?? []);
      const rest = text.slice(0, span.start) + text.slice(span.end);
      if (parts.length === 0 || (pattern ? remedy !== "noun" && !hasLetter(rest) : parts.length < 2)) return [];
      const wanted = pattern ? spans.length : parts.length - 1;
      const signsOf = (each: string): number => each.split("/").length;
      return [
        {
          ...{ remedy: hasLetter(rest) ? remedy : "cut", span: placed(span), parts },
          isUnreadable: cuts.some(({ start, end }) => hidden.slice(start, end).includes(MARK)),
          survivesIn(output) {
            if (!kept) return !output.includes(text.slice(span.start, span.end - 1));
            if (areLabels && copiesALabel(text.split(signs), output.split(signs), known)) return false;
            const matches = output.match(kept) ?? [];
            return (
              matches.length >= wanted &&
              (remedy !== "noun" || matches.some((match) => signsOf(match) >= stretches.length))
            );
          },
        },
      ];
    });
  });
}

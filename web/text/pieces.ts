/**
 * Cuts a text into pieces that can be translated apart with the same result. It cuts only where the pipeline is sure to,
 * whatever its model protects, so a piece may hold several sentences.
 */
import { localeOf } from "../../src/languages/language.ts";
import { sentencesOf } from "../../src/text/split/sentences.ts";

export interface Piece {
  readonly text: string;
  /** Its place in the whole text. Only white space lies between two pieces. */
  readonly start: number;
  readonly line: number;
}

/** These reach across lines: an ICU message, a tag that names the target language, and a terminal's colours. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes start with one
const INDIVISIBLE = /\{\s*[^\s{},]+\s*,\s*(plural|select)|>>[\w-]+<<|<2[\w-]+>|\x1b/;
const BETWEEN_SENTENCES = /(?<=\p{Sentence_Terminal}["”“»)]?) +(?=["“„«]?[\p{Lu}\p{Lo}])|(?<=[。！？])(?=\p{Lo})/gu;
/** In a language that is written in Latin letters, the model may not know others, and they are then protected. */
const BETWEEN_LATIN = /(?<=[.!?]["”“»)]?) +(?=["“„«¿¡]?(?=\p{sc=Latin})\p{Lu})/gu;
/** Whether one of these ends a sentence depends on how its line ends. */
const PAUSE = /[\p{Extended_Pictographic}\p{Regional_Indicator}]|\u20e3|[:;]-?[()DP]|:\w+:|<3|<br/iu;
const TRAILING_SIGNS = /[.!?]["”“»)]?\s+[^\s\p{L}]\P{L}*$/u;
/** An escape such as \n, or backticks whose pairs are hard to tell. */
const CODE = /\\|``/;
const LEFT_OPEN = /[([{<][^()[\]{}<>]*$/;
const ENDS_AS_PROSE = /\p{L}[.!?。！？]\s*$/u;

const count = (text: string, signs: RegExp): number => text.match(signs)?.length ?? 0;

/** What is inside brackets or backticks may be protected as a whole, and a quotation may be translated as one. */
const isClosed = (text: string): boolean =>
  !LEFT_OPEN.test(text) &&
  count(text, /[([{<]/g) <= count(text, /[)\]}>]/g) &&
  count(text, /`/g) % 2 === 0 &&
  count(text, /["“”„«»]/g) % 2 === 0;

/** Where the pieces of a line start, but for the first. */
function cutsIn(line: string, language: string): number[] {
  const isRowOfCells = line.trimStart().includes("\t");
  if (isRowOfCells || CODE.test(line) || (PAUSE.test(line) && !ENDS_AS_PROSE.test(line))) return [];
  const sentences = sentencesOf({ text: line, marks: new Map() }, language);
  // The splitter leaves out a bracket or quotation mark that its sentence does not pair.
  const starts = new Set(sentences.flatMap(({ start }) => [start - 1, start]));
  const ends = new Set(sentences.flatMap(({ end }) => [end, end + 1]));
  const between = localeOf(language)?.script === "Latn" ? BETWEEN_LATIN : BETWEEN_SENTENCES;
  const cuts: number[] = [];
  for (const { index, 0: gap } of line.matchAll(between)) {
    const at = index + gap.length;
    if (ends.has(index) && starts.has(at) && isClosed(line.slice(cuts.at(-1), at))) cuts.push(at);
  }
  // Signs after the last full stop are parted from it only in a line of several sentences.
  return TRAILING_SIGNS.test(line.slice(-200)) ? cuts.slice(0, -1) : cuts;
}

export function piecesOf(whole: string, language: string): Piece[] {
  if (INDIVISIBLE.test(whole)) return [{ text: whole, start: 0, line: 1 }];
  const pieces: Piece[] = [];
  let lineStart = 0;
  for (const [index, line] of whole.split("\n").entries()) {
    const cuts = [0, ...cutsIn(line, language.split("-")[0])];
    for (const [i, cut] of cuts.entries()) {
      const words = line.slice(cut, cuts[i + 1]);
      const start = lineStart + cut + words.search(/\S/);
      // "a)" numbers an item of a list only if a space follows.
      const text = /(^|\t) *\(?\w+\) +$/.test(words) ? words.trimStart() : words.trim();
      if (text) pieces.push({ text, start, line: index + 1 });
    }
    lineStart += line.length + 1;
  }
  return pieces;
}

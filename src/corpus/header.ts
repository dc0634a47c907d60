/** Reads the headings of a table, or the keys of JSON records. */
import { DragomanError } from "../base/errors.ts";
import { closeness, isNameOf, languageCalled } from "../languages/labels.ts";
import { type Languages, sameCode } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import { Unsettled } from "./unsettled.ts";

/** Where the sentences stand, counting from 0. */
export interface Columns {
  source: number;
  target: number;
  /** The languages of those two, if the file names them. */
  languages?: Languages;
}

interface LanguageColumn {
  index: number;
  label: string;
  language: string;
}

const SOURCE_HEADING = /^(source|src|original|input|text|sentence|terms?|words?|phrase|msgid)$/i;
const ROW_NUMBER = /^(id|no)$/i;
const TARGET_HEADING = /^(target|tgt|trg|output|translations?|translated|msgstr)$/i;
/** Headings that belong together. Beside "Term" and "Translation", "Source" says where the term was found. */
const MATES = [
  [/^(source|src)$/i, /^(target|tgt|trg)$/i],
  [/^input$/i, /^output$/i],
  [/^(original|text|sentence|terms?|words?|phrase)$/i, /^translat/i],
  [SOURCE_HEADING, TARGET_HEADING],
];
/** Words that say nothing of which column a heading stands over. */
const FILLER = /^(|text|sentences?|translations?|strings?|segments?|terms?|words?|phrases?)$/i;
const OTHER_HEADING = /^(id|key|context|comments?|notes?|description|definition|part_of_speech)$/i;

/** In a label, this stands before what the heading has in brackets, and "_" between other words. */
const QUALIFIED = "(";
const SEPARATOR = /[_(]/;

export function isHeader(cells: readonly string[], wanted?: Languages): boolean {
  const labels = labelsOf(cells);
  const isNumbered =
    labels.length > 2 && ROW_NUMBER.test(labels[0]) && labels.slice(1).some((label) => languageOfLabel(label, []));
  return languageColumns(labels, wanted).length >= 2 || sideColumns(labels, wanted) !== undefined || isNumbered;
}

/** Whether a row has a word that tables are often headed with. It need not give the sides. */
export const hasHeading = (cells: readonly string[]): boolean =>
  labelsOf(cells).some((label) => [SOURCE_HEADING, TARGET_HEADING, OTHER_HEADING].some((each) => each.test(label)));

/** The columns that a header gives to the two sides. `place` is for messages. */
export function columnsOfHeader(place: string, cells: readonly string[], wanted?: Languages): Columns | undefined {
  const labels = labelsOf(cells);
  const columns = languageColumns(labels, wanted);
  if (columns.length < 2) return sideColumns(labels, wanted);
  const [source, target] = chooseColumns(place, columns, wanted);
  const languages = { source: source.language, target: target.language };
  return { source: source.index, target: target.index, languages };
}

/** The columns that `--columns` gives by number or by heading, if these cells have them. */
export function columnsGiven(given: string, cells: readonly string[]): Columns | undefined {
  const plain = (name: string): string => name.trim().normalize("NFC").toLowerCase();
  const [source, target] = given.split(",").map((name) => {
    const isNumber = /^\d+$/.test(plain(name));
    return isNumber ? Number(name) - 1 : cells.findIndex((cell) => plain(cell) === plain(name));
  });
  if ([source, target].some((index) => index < 0 || index >= cells.length)) return undefined;
  if (source === target) throw new DragomanError(`--columns ${given} names one column twice. Give each side its own.`);
  const [from, to] = languageColumns(labelsOf([cells[source], cells[target]]));
  return { source, target, languages: to && { source: from.language, target: to.language } };
}

/** Some cells or keys, as a message shows them. */
export function listed(cells: readonly string[]): string {
  const shown = cells.slice(0, 12).map((cell) => JSON.stringify(cell.slice(0, 40)));
  return shown.join(", ") + (cells.length > shown.length ? ", ..." : "");
}

/** The telling part of each heading, such as "English sentence" or "text_de". */
function labelsOf(cells: readonly string[]): string[] {
  return cells.slice(0, 1000).map((cell) => {
    if (cell.length > 60) return "";
    const words = cell
      .normalize("NFC")
      .replace(/(?<=^(?:source|target))(?=(?:text|string|term)$)/i, " ")
      .split(/[\s_.()[\]:*]+/);
    const telling = words.filter((word) => !FILLER.test(word));
    const isQualified = telling.length > 1 && /^\s*\p{L}{4,}\s*\([^()]*\)\s*$/u.test(cell);
    if (isQualified) return `${telling[0]}${QUALIFIED}${telling.slice(1).join("_")}`;
    return telling.length > 0 ? telling.join("_") : cell.trim();
  });
}

/** The columns named for their sides. One of the two may be named for its language instead, as in "Term, German". */
function sideColumns(labels: readonly string[], wanted?: Languages): Columns | undefined {
  const find = (heading: RegExp): number => labels.findIndex((label) => heading.test(label));
  const mates = MATES.map((headings) => headings.map(find)).find((indices) => !indices.includes(-1));
  if (mates) return { source: mates[0], target: mates[1] };
  const findLanguage = (code?: string): number =>
    labels.findIndex((label) => {
      const language = languageOfLabel(label, code ? [code] : []);
      if (language === undefined) return false;
      return code ? closeness(language, code) > 0 : label.length > 3 || /^(?!id|no)[a-z]{2}$/.test(label);
    });
  const [source, target] = [find(SOURCE_HEADING), find(TARGET_HEADING)];
  if (source < 0 && target < 0) return undefined;
  const other = findLanguage(source < 0 ? wanted?.source : wanted?.target);
  return other < 0 ? undefined : source < 0 ? { source: other, target } : { source, target: other };
}

/** "English (US)", "Chinese (Simplified)" and "Source (en)" name a language too. So does "Englisch", beside German. */
function languageOfLabel(label: string, wanted: readonly string[]): string | undefined {
  const words = label.split(SEPARATOR).filter((word) => !SOURCE_HEADING.test(word) && !TARGET_HEADING.test(word));
  const [name, ...rest] = words;
  const hasRegion = rest.length === 1 && /^[A-Z]{2}$/.test(rest[0]);
  const exact = languageCalled(hasRegion ? `${languageCalled(name)}-${rest[0]}` : words.join("_"));
  const [plain] = label.split(QUALIFIED);
  return exact ?? (plain === label ? wanted.find((code) => isNameOf(code, label, wanted)) : languageCalled(plain));
}

function languageColumns(labels: readonly string[], wanted?: Languages): LanguageColumn[] {
  const codes = wanted ? [wanted.source, wanted.target] : [];
  let columns = labels.flatMap((label, index) => {
    const language = languageOfLabel(label, codes) ?? codes.find((code) => sameCode(code, label));
    return language === undefined ? [] : [{ index, label, language }];
  });
  const isWanted = (column: LanguageColumn): boolean => codes.some((code) => closeness(column.language, code) > 0);
  // Beside two other columns, these head a column of numbers sooner than Indonesian or Norwegian.
  if (labels.length > 2) columns = columns.filter((column) => isWanted(column) || !ROW_NUMBER.test(column.label));
  // "German, Deutsch" is a pair from a word list. So are "It, Es" and "cat, kat", although each word is a code.
  if (new Set(columns.map((column) => column.language)).size < 2) return [];
  const couldBeWord = (column: LanguageColumn): boolean =>
    /^([A-Z][a-z]|[A-Za-z]{3})$/.test(column.label) && column.language !== "en" && !isWanted(column);
  return columns.every(couldBeWord) ? [] : columns;
}

function chooseColumns(place: string, columns: LanguageColumn[], wanted?: Languages): LanguageColumn[] {
  const names = columns.map((column) => column.language);
  if (!wanted) {
    if (columns.length > 2) throw tooManyLanguages(place, names);
    return columns[0].label.split(SEPARATOR).some((word) => TARGET_HEADING.test(word)) ? columns.toReversed() : columns;
  }
  const [source, target] = [wanted.source, wanted.target].map((code) => {
    const best = Math.max(1, ...names.map((name) => closeness(name, code)));
    return columns.filter((column) => closeness(column.language, code) === best);
  });
  if (source.length === 1 && target.length === 1 && source[0] !== target[0]) return [source[0], target[0]];
  throw new Unsettled(
    `${place}: the languages named are ${names.join(", ")}, which do not give one to each side of ` +
      `${pairFlag(wanted)}.`,
    "Name two of them with --pair, or pick the sides with --columns.",
  );
}

export function tooManyLanguages(place: string, names: readonly string[]): DragomanError {
  const example = pairFlag({ source: names[0], target: names[1] });
  return new Unsettled(
    `${place}: there are more than two languages (${names.join(", ")}).`,
    `Choose two, as in --pair ${example}.`,
    names,
  );
}

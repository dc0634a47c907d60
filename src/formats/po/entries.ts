/** Reads gettext's PO files into entries that know where they stand, and writes their strings. */
import type { Span as Stretch } from "../../text/marked.ts";
import type { TextFile } from "../edits.ts";

/** A string in quotes, or a keyword with all its strings. */
export interface Quoted extends Stretch {
  readonly text: string;
}

export interface Field extends Quoted {
  readonly pieces: readonly Quoted[];
}

/** Its stretch takes in its comments. */
export interface Entry extends Stretch {
  readonly context?: Field;
  readonly id: Field;
  readonly plural?: Field;
  readonly strings: readonly Field[];
  /** The lines that start with "#,". */
  readonly flagLines: readonly Quoted[];
  /** Where such a line belongs. */
  readonly flagsAt: number;
}

const TOKEN =
  /\s+|(#[^\r\n]*)|(msgctxt|msgid_plural|msgid|msgstr(?: *\[\d+\])?)|"([^"\\\r\n]*(?:\\[^\r\n][^"\\\r\n]*)*)"/y;
const ESCAPES: Record<string, string> = {
  n: "\n",
  t: "\t",
  r: "\r",
  a: "\x07",
  b: "\b",
  f: "\f",
  v: "\v",
  '"': '"',
  "\\": "\\",
};
const LETTERS = new Map(Object.entries(ESCAPES).map(([letter, character]) => [character, letter]));

interface Statement extends Field {
  readonly keyword: string;
  readonly comments: readonly Quoted[];
}

function statementsOf(file: TextFile): Statement[] {
  const found: { keyword: string; start: number; comments: Quoted[]; pieces: Quoted[] }[] = [];
  let comments: Quoted[] = [];
  for (let start = 0; start < file.text.length; start = TOKEN.lastIndex) {
    TOKEN.lastIndex = start;
    const match = TOKEN.exec(file.text);
    if (!match && file.text[start] === '"') throw file.malformed("has a string with no closing quote. Add one.", start);
    if (!match)
      throw file.malformed("has something that is no keyword, string or comment of a PO file. Mend it.", start);
    const [[, comment, keyword, string], end] = [match, TOKEN.lastIndex];
    if (comment?.startsWith("#~")) comments = [];
    else if (comment) comments.push({ start, end, text: comment });
    else if (keyword)
      found.push({ keyword: keyword.replaceAll(" ", ""), start, comments: comments.splice(0), pieces: [] });
    else if (string !== undefined) {
      if (found.length === 0 || comments.length > 0)
        throw file.malformed("has a string with no keyword. Add one.", start);
      found[found.length - 1].pieces.push({ start, end, text: unescaped(string) });
    }
  }
  return found.map((statement) => {
    const { keyword, start, pieces } = statement;
    if (pieces.length === 0) throw file.malformed(`has no string after ${keyword}. Add one.`, start);
    return { ...statement, end: pieces[pieces.length - 1].end, text: pieces.map(({ text }) => text).join("") };
  });
}

const unescaped = (string: string): string =>
  string.replace(/\\(?:([0-7]{1,3})|x([\da-fA-F]{1,2})|(.))/gs, (written, octal, hex, letter) =>
    letter ? (ESCAPES[letter] ?? written) : String.fromCharCode(Number.parseInt(octal ?? hex, octal ? 8 : 16)),
  );

export function entriesOf(file: TextFile): Entry[] {
  const statements = statementsOf(file);
  const entries: Entry[] = [];
  let next = 0;
  const take = (keyword: string): Field | undefined =>
    statements[next]?.keyword === keyword ? statements[next++] : undefined;
  function need(keyword: string): Field {
    const field = take(keyword);
    if (field) return field;
    throw file.malformed(`lacks a ${keyword} here. Add one.`, statements[next]?.start ?? statements[next - 1].end);
  }

  while (next < statements.length) {
    const { comments, start } = statements[next];
    const [context, id, plural] = [take("msgctxt"), need("msgid"), take("msgid_plural")];
    const strings = [need(plural ? "msgstr[0]" : "msgstr")];
    while (plural && statements[next]?.keyword.startsWith("msgstr[")) strings.push(need(`msgstr[${strings.length}]`));
    const flagLines = comments.filter(({ text }) => text.startsWith("#,"));
    const flagsAt = comments.find(({ text }) => text.startsWith("#|"))?.start ?? start;
    const place = { start: comments[0]?.start ?? start, end: strings[strings.length - 1].end };
    entries.push({ ...place, context, id, plural, strings, flagLines, flagsAt });
  }
  return entries;
}

/** gettext keeps NUL and EOT for itself. */
export function quoted(text: string): string {
  const escaped = (character: string): string =>
    `\\${LETTERS.get(character) ?? character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  return `"${text
    .replaceAll("\0", "")
    .replaceAll("\x04", "")
    .replace(/["\\]|[^ -\uffff]/g, escaped)}"`;
}

const WIDTH = 79;

/** Wrapped as gettext wraps: after each line break, and after a space where a line would grow too long. */
export function statement(keyword: string, text: string, lineEnd: string): string {
  const inOneLine = `${keyword} ${quoted(text)}`;
  if (inOneLine.length <= WIDTH && !/\n./s.test(text)) return inOneLine;
  const lines = [""];
  for (const word of text.split(/(?<=[ \n])/)) {
    const line = lines[lines.length - 1];
    if (line.endsWith("\n") || (line !== "" && quoted(line + word).length > WIDTH)) lines.push(word);
    else lines[lines.length - 1] += word;
  }
  return [`${keyword} ""`, ...lines.map(quoted)].join(lineEnd);
}

export const flagsOf = ({ flagLines }: Entry): string[] =>
  flagLines.flatMap(({ text }) =>
    text
      .slice(2)
      .trim()
      .split(/\s*,\s*/),
  );

/** Apple's .strings files: `"key" = "value";`, with comments as in C. */
import type { Span as Stretch } from "../../text/marked.ts";
import { type RichText, writeRich } from "../../text/rich.ts";
import { TextFile } from "../edits.ts";
import type { Format } from "../format.ts";
import type { Catalogue, Member } from "../keyed/catalogue.ts";
import { keyedFormat } from "../keyed/keyed.ts";
import { indentAt } from "../keyed/layout.ts";
import { writingArguments } from "../printf.ts";
import { readAppleText } from "./text.ts";

export const strings: Format = keyedFormat(readStrings);

const COMMENT_OR_SPACE = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const STRING = /"[^"\\]*(?:\\[\s\S][^"\\]*)*"|'[^'\\]*(?:\\[\s\S][^'\\]*)*'|[\w$:./-]+/y;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", a: "\x07", b: "\b", f: "\f", v: "\v" };

function unquoted(written: string): string {
  if (!/^["']/.test(written)) return written;
  return written
    .slice(1, -1)
    .replace(/\\(?:[uU]([\da-fA-F]{1,4})|([0-7]{1,3})|([\s\S]))|\r\n/g, (_, hex, octal, letter) => {
      if (hex || octal) return String.fromCharCode(Number.parseInt(hex ?? octal, hex ? 16 : 8));
      return letter ? (ESCAPES[letter] ?? letter) : "\n";
    });
}

function quoted(text: RichText): string {
  const escaped = (character: string): string =>
    ({ "\n": "\\n", "\t": "\\t", "\r": "\\r", '"': '\\"', "\\": "\\\\" })[character] ??
    `\\U${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `"${writeRich(writingArguments(text)).replace(/["\\\p{Cc}]/gu, escaped)}"`;
}

export function readStrings(bytes: Uint8Array): Catalogue {
  const file = new TextFile(bytes);
  const { text } = file;
  let at = 0;

  function take(pattern: RegExp): Stretch | undefined {
    pattern.lastIndex = at;
    if (!pattern.test(text)) return undefined;
    const start = at;
    at = pattern.lastIndex;
    return { start, end: at };
  }

  /** Gives the last comment that it passes. */
  function skip(): Stretch | undefined {
    let comment: Stretch | undefined;
    for (let next = take(COMMENT_OR_SPACE); next; next = take(COMMENT_OR_SPACE)) {
      if (text[next.start] === "/") comment = next;
    }
    if (text.startsWith("/*", at)) throw file.malformed("has a comment that never ends. Add */.", at);
    return comment;
  }

  function needString(what: string): Stretch {
    const string = take(STRING);
    if (string) return string;
    throw file.malformed(
      text[at] === '"' ? "has a string with no closing quote. Add one." : `lacks ${what} here. Add one.`,
      at,
    );
  }

  const members: Member[] = [];
  for (let comment = skip(); at < text.length; comment = skip()) {
    const key = needString("a key in quotes");
    skip();
    // A key alone is its own value.
    const hasValue = take(/=/y) !== undefined;
    skip();
    const value = hasValue ? needString("a value in quotes") : key;
    skip();
    if (!take(/;/y))
      throw file.malformed(`lacks ${hasValue ? '";"' : '"="'} here. Add one, or escape a quote as \\".`, value.end);

    const isDescribed =
      comment &&
      /^[ \t]*(\r\n?|\n)[ \t]*$/.test(text.slice(comment.end, key.start)) &&
      indentAt(text, comment.start) !== undefined;
    members.push({
      ...{
        name: unquoted(text.slice(key.start, key.end)),
        start: (isDescribed ? comment : key)?.start ?? key.start,
        end: at,
      },
      value: {
        text: readAppleText(unquoted(text.slice(value.start, value.end))),
        write: (text) =>
          hasValue ? { ...value, text: quoted(text) } : { start: key.end, end: key.end, text: ` = ${quoted(text)}` },
      },
    });
  }
  return { file, root: { name: "", start: 0, end: text.length, members } };
}

import { decodeHTML } from "entities/decode";
import { decodeString } from "micromark-util-decode-string";
import type { Span } from "../../text/marked.ts";
import type { Code, RichText } from "../../text/rich.ts";
import { type Escaping, escaped, withBareSpellings } from "./escaping.ts";
import { withSoundLines } from "./write.ts";

/** A part of a page that is translated as one text. */
export interface Stretch extends Span {
  /** What it is, for its key. */
  readonly kind: string;
  readonly text: RichText;
  /** Its codes that hold text of their own, as an image does. */
  readonly holders: readonly Holder[];
  /** What takes its place in the page. */
  write(text: RichText): string;
}

export interface Holder extends Span {
  readonly inner: readonly Stretch[];
}

const SPELT = {
  html: /(?<! ) *[\r\n\t][ \t\r\n]*|&#?\w{1,32};/g,
  markdown: /(?<! ) *[\r\n\t][ \t\r\n]*|&#?\w{1,32};|\\[!-/:-@[-`{-~]/g,
};

/** Text without markup as a reader sees it. `bare` is the same text without the markers of quotations. */
export function unescaped(written: string, bare: string, syntax: keyof typeof SPELT): RichText {
  const parts: (string | Code)[] = [];
  let taken = 0;
  for (const { index, 0: spelt } of bare.matchAll(SPELT[syntax])) {
    const reads = /^\s/.test(spelt) ? " " : (syntax === "html" ? decodeHTML : decodeString)(spelt);
    if (reads === spelt) continue;
    parts.push(written.slice(taken, index), {
      kind: "spelling",
      written: written.slice(index, index + spelt.length),
      reads,
    });
    taken = index + spelt.length;
  }
  return [...parts, written.slice(taken)];
}

/** An attribute's value or a link's title, which is written on one line. */
export function quoted(kind: string, { start, end }: Span, text: RichText, escaping: Escaping): Stretch {
  const write = (translation: RichText): string => escaped(withSoundLines(translation, undefined), escaping);
  return { kind, start, end, text: withBareSpellings(text, escaping), holders: [], write };
}

/**
 * A paragraph as one passage. Its plainest look needs no code, and each other look becomes a pair of them, which goes
 * with its words. Codes are spelt as in XLIFF, "<g1>" and "<x2/>", since a picture's own markup may run to megabytes.
 */
import { hasLetter } from "../../text/letters.ts";
import { isTag, type Span as Stretch } from "../../text/marked.ts";
import { type Code, type RichText, tidy } from "../../text/rich.ts";
import { initialOf, isInitial } from "../drop-cap.ts";
import { isProse } from "../prose.ts";
import type { Copy, Unit } from "../units.ts";
import { type Inline, isWords, type Kept, type Look, type Markup, type Words } from "./inline.ts";
import { officeLanguage } from "./language.ts";
import { inDirectedRuns } from "./right-to-left.ts";
import { asRead, withWholeWords } from "./runs.ts";

/** Gives the XML for a run's words. `before` is the character that precedes them in the paragraph, if one does. */
export type WriteWords = (words: string, before: string | undefined, isLast: boolean) => string;

/** What a code stands for. An `open` also sets the look of the words after it. */
interface Meaning {
  readonly content: Kept["content"];
  readonly look?: Look;
}

/** For the paragraph, as `undefined`, and for each pair within it: the plainest look of its own words. */
function plainLooks(inlines: readonly Inline[]): Map<unknown, Look> {
  const plain = new Map<unknown, Words>();
  const open: unknown[] = [];
  const rank = ({ words, look }: Words): number => look.key.length + (hasLetter(words) && !look.role ? 0 : 1e6);
  for (const inline of inlines) {
    if (inline.kind === "open") open.push(inline.pair);
    if (inline.kind === "close") open.pop();
    const known = plain.get(open.at(-1));
    if (!inline.kind && (!known || rank(inline) < rank(known))) plain.set(open.at(-1), inline);
  }
  return new Map([...plain].map(([scope, { look }]) => [scope, look]));
}

/** A first letter with a look of its own, and what lies between it and the rest of its paragraph. */
export interface DropCap extends Words {
  readonly after: Markup;
}

/** The letter joins its word. */
function withoutDropCap(inlines: readonly Inline[], apart?: DropCap): [readonly Inline[], DropCap?] {
  const [first, second] = inlines;
  const isOwn = !apart && first && !first.kind && isInitial(first.words, second?.words);
  const [dropCap, rest] = isOwn ? [{ ...first, after: [] }, inlines.slice(1)] : [apart, inlines];
  if (!dropCap) return [inlines];
  const look = rest.find((inline) => !inline.kind)?.look ?? dropCap.look;
  return [[{ words: dropCap.words, look }, ...rest], dropCap];
}

interface Reading {
  readonly text: RichText;
  readonly meanings: ReadonlyMap<string, Meaning>;
  /** That of words outside all codes. */
  readonly look?: Look;
  readonly dropCap?: DropCap;
}

function passageOf(given: readonly Inline[], apart?: DropCap): Reading {
  const [read, dropCap] = withoutDropCap(asRead(given), apart);
  const plain = plainLooks(read);
  const inlines = withWholeWords(read, ({ key }) => key === plain.get(undefined)?.key);
  const parts: (string | Code)[] = [];
  const meanings = new Map<string, Meaning>();
  const open: { element: number; look?: Look; isStyle?: boolean }[] = [];
  let count = 0;

  function add(code: Code, meaning: Meaning): void {
    parts.push(code);
    meanings.set(code.written, meaning);
  }
  function begin(meaning: Meaning, isStyle = false): void {
    open.push({ element: ++count, look: meaning.look, isStyle });
    add({ kind: "open", written: `<g${count}>`, element: count }, meaning);
  }
  function end(content: Kept["content"]): void {
    const element = open.pop()?.element;
    add({ kind: "close", written: `</g${element}>`, element }, { content });
  }
  const currentKey = (): string | undefined => (open.length > 0 ? open.at(-1)?.look : plain.get(undefined))?.key;

  for (const [i, inline] of inlines.entries()) {
    // A look runs on over a code that has the same look on its other side.
    const next = inline.kind && inline.kind !== "open" && inline.kind !== "close" ? inlines[i + 1] : inline;
    if (open.at(-1)?.isStyle && (!next || next.kind || next.look.key !== currentKey())) end([]);
    if (!inline.kind) {
      if (inline.look.key !== currentKey()) begin({ content: [], look: inline.look }, true);
      parts.push(inline.words);
    } else if (inline.kind === "open") begin({ content: inline.content, look: plain.get(inline.pair) });
    else if (inline.kind === "close") end(inline.content);
    else add({ kind: inline.kind, written: `<x${++count}/>`, ...(inline.sample && { sample: inline.sample }) }, inline);
  }
  if (open.length > 0) end([]);
  return { text: tidy(parts), meanings, dropCap, look: plain.get(undefined) ?? [...plain.values()][0] };
}

/** `read` is called again for writing, so that a long document does not keep all its runs in memory. */
export function paragraphUnits(
  stretch: Stretch,
  read: () => readonly Inline[],
  writeWords: WriteWords,
  apart?: DropCap,
): Unit[] {
  const inlines = read();
  if (!inlines.some(({ words }) => words && hasLetter(words))) return [];
  const { text } = passageOf(inlines, apart);
  if (!isProse(text.filter((part) => typeof part === "string").join(""))) return [];

  function write(translation: RichText, copy: Copy, target?: string): string {
    const { meanings, look, dropCap } = passageOf(read(), apart);
    const looks = [look];
    const pieces: Kept["content"][number][] = [];
    const parts = [...tidy(translation)];
    if (dropCap) {
      const at = parts.findIndex((part) => typeof part === "string" || !isTag(part));
      const first = parts[at];
      const words = typeof first === "string" ? initialOf(first) : "";
      if (typeof first === "string") parts[at] = first.slice(words.length);
      pieces.push({ words, look: dropCap.look }, ...dropCap.after);
    }
    for (const part of tidy(parts)) {
      const current = looks.findLast(Boolean);
      if (typeof part === "string") {
        if (current) pieces.push({ words: part, look: current });
        continue;
      }
      const meaning = meanings.get(part.written);
      if (!meaning) throw new RangeError(`${part.written} is not a code of this paragraph.`);
      for (const each of meaning.content) pieces.push(each);
      if (part.kind === "open") looks.push(meaning.look);
      if (part.kind === "close") looks.pop();
    }
    const isRightToLeft = target !== undefined && officeLanguage(target).isRightToLeft;
    return written(isRightToLeft ? inDirectedRuns(pieces) : pieces, copy, writeWords);
  }
  return [{ start: stretch.start, end: stretch.end, text, write }];
}

function written(pieces: Kept["content"], copy: Copy, writeWords: WriteWords): string {
  const xmlOf = (markup: Markup): string =>
    markup.map((each) => (typeof each === "string" ? each : copy(each))).join("");
  let before: string | undefined;
  const xml = pieces.map((piece, i) => {
    if (!isWords(piece)) return xmlOf([piece]);
    const words = writeWords(piece.words, before, i === pieces.length - 1);
    before = piece.words.at(-1);
    return xmlOf(piece.look.before) + words + xmlOf(piece.look.after);
  });
  return xml.join("");
}

/** Cuts a block's pieces into the stretches that sentences run through. */
import { isWord, type Span } from "../../text/marked.ts";
import type { Code, RichText } from "../../text/rich.ts";
import { escaped, IN_HTML, withBareSpellings } from "./escaping.ts";
import type { Stretch } from "./stretch.ts";
import type { Tag } from "./tags.ts";
import { type Place, withSoundLines, writeMarkdown } from "./write.ts";

/** It has words, a code or a tag. One that has none of them parts two stretches. */
export interface Piece extends Span {
  readonly words?: RichText;
  readonly code?: Code;
  readonly tag?: Tag;
  readonly inner?: readonly Stretch[];
}

const isSpace = ({ words }: Piece): boolean =>
  words?.every((part) => /^[ \t]*$/.test(typeof part === "string" ? part : (part.reads ?? ""))) ?? false;

/** The index of each tag's partner. */
function partnersIn(pieces: readonly Piece[]): Map<number, number> {
  const partners = new Map<number, number>();
  const open = new Map<string, number[]>();
  for (const [i, { tag }] of pieces.entries()) {
    if (!tag) continue;
    if (!open.has(tag.name)) open.set(tag.name, []);
    if (tag.role === "open") open.get(tag.name)?.push(i);
    const first = tag.role === "close" ? open.get(tag.name)?.pop() : undefined;
    if (first !== undefined) partners.set(first, i).set(i, first);
  }
  return partners;
}

/** Each tag as a code, or as a parting. */
function withoutTags(pieces: readonly Piece[], source: string): Piece[] {
  const partners = partnersIn(pieces);
  const isLineEnd = (piece?: Piece): boolean =>
    !piece || (isSpace(piece) && /[\r\n]/.test(source.slice(piece.start, piece.end)));

  function kindOf({ name, role, isBlock, isShortcode }: Tag, i: number): Code["kind"] | undefined {
    if (isBlock) return undefined;
    const partner = partners.get(i);
    const [first, last] = [Math.min(i, partner ?? i), Math.max(i, partner ?? i)];
    const isComponent = isShortcode || /^[A-Z].*[a-z]|-/.test(name);
    // Components with lines of their own, such as tabs, are blocks in all but name.
    const isRow = isLineEnd(pieces[first - 1]) && isLineEnd(pieces[last + 1]);
    if (isRow && isComponent && !/link|term|tooltip|highlight/i.test(name)) return undefined;
    if (partner !== undefined) return role === "open" ? "open" : "close";
    if (/^br$/i.test(name)) return "pause";
    if (isComponent && role !== "close" && i < pieces.length - 1 && !/icon|badge|image/i.test(name)) return "name";
    return isComponent || /^(img|input)$/i.test(name) ? "symbol" : "unseen";
  }

  return pieces.map(({ tag, ...piece }, i): Piece => {
    const kind = tag && kindOf(tag, i);
    if (!kind) return piece;
    const partner = partners.get(i);
    const element = partner === undefined ? {} : { element: pieces[Math.min(i, partner)].start };
    return { ...piece, code: { kind, written: source.slice(piece.start, piece.end), ...element } };
  });
}

/** An element without words, such as a link round a name, is one code, and so cannot come apart. */
function withWholeElements(pieces: readonly Piece[], source: string): Piece[] {
  const merged: Piece[] = [];
  let opened: number[] = [];
  for (const piece of pieces) {
    const { code, end } = piece;
    if (code?.kind === "open") opened.push(merged.length);
    else if (!code && !isSpace(piece)) opened = [];
    merged.push(piece);
    const first = code?.kind === "close" ? opened.pop() : undefined;
    if (first === undefined || merged[first].code?.element !== code?.element) continue;
    const held = merged.splice(first);
    const { start } = held[0];
    const kind = held.some((each) => isWord(each.code)) ? "name" : "symbol";
    const inner = held.flatMap((each) => each.inner ?? []);
    merged.push({ start, end, inner, code: { kind, written: source.slice(start, end) } });
  }
  return merged;
}

/** Links with no word between them are a menu, and no sentence. */
function endsMenuItem(pieces: readonly Piece[], i: number, source: string): boolean {
  const isLink = (at: number, pattern: RegExp): boolean => pattern.test(pieces[at]?.code?.written ?? "");
  let next = i + 1;
  while (pieces[next]?.words && /^(?:[\s>|·•/›»-]|&\w+;)*$/.test(source.slice(pieces[next].start, pieces[next].end)))
    next++;
  return isLink(i, /^(\]|<\/a>)/) && isLink(next, /^(\[$|<a\s)/);
}

/** Elements are numbered within their text, so that it is the same wherever it stands. One that a block cuts is none. */
function withOwnElements(text: RichText): RichText {
  const codes = text.filter((part) => typeof part !== "string");
  const opened = new Set(codes.filter(({ kind }) => kind === "open").map(({ element }) => element));
  const whole = codes.filter(({ kind, element }) => kind === "close" && opened.has(element));
  const numbers = new Map(whole.map(({ element }, i) => [element, i + 1]));
  return text.map((part) => {
    if (typeof part === "string" || part.element === undefined) return part;
    const element = numbers.get(part.element);
    return element ? { ...part, element } : { kind: "unseen", written: part.written };
  });
}

/** A picture between two words is a noun of its sentence, as in "Click X to save". */
const withPicturesAsNouns = (text: RichText): RichText =>
  text.map((part, i) => {
    if (typeof part === "string" || part.kind !== "symbol" || part.written.startsWith("[^")) return part;
    const [before, after] = [text[i - 1], text[i + 1]].map((each) => (typeof each === "string" ? each : ""));
    return /\p{L} $/u.test(before.slice(-3)) && /^ \p{Ll}/u.test(after) ? { ...part, kind: "name" } : part;
  });

function stretchOf(kind: string, run: readonly Piece[], place: Place): Stretch[] {
  const pieces = run.slice(
    run.findIndex((piece) => !isSpace(piece)),
    run.findLastIndex((piece) => !isSpace(piece)) + 1,
  );
  if (pieces.length === 0) return [];
  const parts = pieces.flatMap(({ words, code }) => words?.filter((part) => part !== "") ?? [code as Code]);
  let [start, end] = [pieces[0].start, pieces[pieces.length - 1].end];
  const [first] = parts;
  if (typeof first === "string") {
    parts[0] = first.trimStart();
    start += first.length - first.trimStart().length;
  }
  const last = parts.at(-1);
  if (typeof last === "string") {
    parts[parts.length - 1] = last.trimEnd();
    end -= last.length - last.trimEnd().length;
  }
  const text = withPicturesAsNouns(withOwnElements(parts));
  const { escaping, quotes } = place;
  const write = (translation: RichText): string =>
    escaping === IN_HTML ? escaped(withSoundLines(translation, quotes), escaping) : writeMarkdown(translation, place);
  const holders = pieces.flatMap(({ start, end, inner = [] }) => (inner.length > 0 ? [{ start, end, inner }] : []));
  return [{ kind, start, end, text: withBareSpellings(text, escaping), holders, write }];
}

/** In order, with the attributes of the tags that part them. */
export function stretchesOf(kind: string, tagged: readonly Piece[], source: string, place: Place): Stretch[] {
  const pieces = withWholeElements(withoutTags(tagged, source), source);
  const stretches: Stretch[] = [];
  let [run, depth]: [Piece[], number] = [[], 0];
  const endRun = (): void => {
    stretches.push(...stretchOf(kind, run, place));
    run = [];
  };
  const isMenu = !pieces.some(({ code, words, start, end }) => {
    depth += Number(code?.kind === "open") - Number(code?.kind === "close");
    return words && depth === 0 && /\p{L}/u.test(source.slice(start, end).replace(/&\w+;/g, ""));
  });
  for (const [i, piece] of pieces.entries()) {
    if (piece.words || piece.code) run.push(piece);
    else {
      endRun();
      stretches.push(...(piece.inner ?? []));
    }
    if (isMenu && piece.code && endsMenuItem(pieces, i, source)) endRun();
  }
  endRun();
  return stretches;
}

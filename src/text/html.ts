/** HTML as a marked text: inline tags become marks, and all other markup a line break. */
import { decodeHTML } from "entities/decode";
import { asksToTranslate, type HtmlToken, htmlTokens, isOpaque } from "./html-tokens.ts";
import { MARK, type Mark, type MarkedText } from "./marked.ts";

/** A sentence runs on through these elements. */
const INLINE = new Set(
  (
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb rp rt ruby s samp small span " +
    "strike strong sub sup time tt u var"
  ).split(" "),
);

/** What an element becomes if it stands in a sentence as one piece. Other inline elements that do so are names. */
const WHOLE = new Map<string, Mark["kind"]>([
  ["br", "pause"],
  ["math", "name"],
  ...["img", "input", "svg", "sub", "sup"].map((name) => [name, "symbol"] as const),
  ...["wbr", "script", "style", "rt", "rp"].map((name) => [name, "unseen"] as const),
]);

const isInline = ({ element }: HtmlToken): boolean =>
  element !== undefined && (INLINE.has(element.tagName) || WHOLE.has(element.tagName) || element.tagName.includes("-"));

/** A run of white space other than one space, what may be a character reference, or a bare "<". */
const SPELT = /[ \t\n\r\f]{2,}|[\t\n\r\f]|&#?\w{1,32};?|</g;

export function readHtml(source: string): MarkedText {
  const tokens = htmlTokens(source);
  const marks = new Map<number, Mark>();
  let text = "";

  function add(character: string, mark: Mark): void {
    marks.set(text.length, mark);
    text += character;
  }
  const addBreak = (written: string): void => add("\n", { kind: "spelling", written });

  function addText(written: string): void {
    let taken = 0;
    for (const { index, 0: spelt } of written.matchAll(SPELT)) {
      const read = /^[&<]/.test(spelt) ? decodeHTML(spelt) : " ";
      // Before another word, a bare "<" could open a tag.
      const safe = spelt === "<" ? "&lt;" : spelt;
      if (read === safe) continue;
      text += written.slice(taken, index);
      for (let i = 0; i < read.length; i++) add(read[i], { kind: "spelling", written: i === 0 ? safe : "" });
      taken = index + spelt.length;
    }
    text += written.slice(taken);
  }

  let taken = 0;
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i];
    if (token.start > taken) addBreak(source.slice(taken, token.start));
    const last = lastOfWhole(tokens, i);
    taken = tokens[last ?? i].end;
    const written = source.slice(token.start, taken);
    if (last !== undefined) {
      add(MARK, { kind: WHOLE.get(token.element?.tagName ?? "") ?? "name", written, keeps: "nesting" });
      i = last;
    } else if (token.kind === "text") addText(written);
    else if (token.kind === "comment") add(MARK, { kind: "unseen", written });
    else if (isInline(token)) {
      if (startsNextLink(source, tokens, i)) addBreak("");
      const element = token.element?.sourceCodeLocation?.startOffset;
      add(MARK, { kind: token.kind === "start" ? "open" : "close", written, element });
    } else addBreak(written);
  }
  if (taken < source.length) addBreak(source.slice(taken));
  return { text, marks };
}

/** If tokens[first] opens an inline element that can be moved as one piece, the index of its last token. */
function lastOfWhole(tokens: readonly HtmlToken[], first: number): number | undefined {
  const { kind, element } = tokens[first];
  if (kind !== "start" || !element || !isInline(tokens[first])) return undefined;
  if (/^(br|img|input|wbr)$/.test(element.tagName)) return first;
  if (asksToTranslate(element) !== false || !element.sourceCodeLocation?.endTag) return undefined;
  const open = [element];
  for (let i = first + 1; i < tokens.length; i++) {
    const token = tokens[i];
    if (token.kind === "end" && token.element === element && (open.length === 1 || isOpaque(element))) return i;
    if (token.kind === "text") return undefined;
    if (!token.element || isOpaque(element) || /^(br|img|input|wbr)$/.test(token.element.tagName)) continue;
    if (!isInline(token) || (token.kind === "end" && open.pop() !== token.element)) return undefined;
    if (token.kind === "start") open.push(token.element);
  }
  return undefined;
}

/** Links with no word between them are a menu, and no sentence. */
function startsNextLink(source: string, tokens: readonly HtmlToken[], i: number): boolean {
  const isLink = (at: number, kind: HtmlToken["kind"]): boolean =>
    tokens[at]?.kind === kind && tokens[at].element?.tagName === "a";
  if (!isLink(i, "start")) return false;
  if (isLink(i - 1, "end")) return true;
  return isLink(i - 2, "end") && /^(?:[\s|·•/›»]|&\w+;)*$/.test(source.slice(tokens[i - 2].end, tokens[i].start));
}

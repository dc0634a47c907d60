/** A page as lines of words and inline markup. All other markup ends a line. */
import { decodeHTML } from "entities/decode";
import type { Span as Stretch } from "../../text/marked.ts";
import type { Code } from "../../text/rich.ts";
import { endsOrdinal, type Piece, type Script, withFormulas } from "../formulas.ts";
import type { Controls } from "./controls.ts";
import type { Element, Token } from "./tokens.ts";
import { isIcon, isNoteMark, isOpaque, isPageNumber, mayBeIcon, type Wishes } from "./wishes.ts";

/** Words as they are written, or markup that is to become a code. */
export interface Inline extends Stretch, Piece {
  readonly kind?: Code["kind"];
  readonly element?: Element;
  /** For a `spelling`. */
  readonly reads?: string;
}

/** A sentence runs on through these elements. */
const INLINE = new Set(
  (
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q rb rp rt ruby s samp small span " +
    "strike strong sub sup time tt u var"
  ).split(" "),
);

/** What an element becomes if it stands in a sentence as one piece. Other inline elements that do so are names. */
const WHOLE = new Map<string, Code["kind"]>([
  ["br", "pause"],
  ["math", "name"],
  ...["img", "input", "svg", "sub", "sup"].map((name) => [name, "symbol"] as const),
  ...["wbr", "script", "style", "rt", "rp"].map((name) => [name, "unseen"] as const),
]);

const isInline = (element?: Element): element is Element =>
  element !== undefined && (INLINE.has(element.name) || WHOLE.has(element.name) || element.name.includes("-"));

function kindOfWhole(element: Element): Code["kind"] {
  if (isPageNumber(element)) return "unseen";
  return isIcon(element) || isNoteMark(element) ? "symbol" : (WHOLE.get(element.name) ?? "name");
}

/** An element with nothing in it, such as an anchor, becomes one piece, so that no words are ever put into it. */
function close(line: Inline[], tag: Inline): void {
  const first = line.at(-2)?.kind === "open" && line.at(-1)?.kind === "unseen" ? -2 : -1;
  const open = line.at(first);
  if (open?.kind !== "open" || open.element !== tag.element) line.push(tag);
  else {
    const kind = mayBeIcon(tag.element) ? "symbol" : "unseen";
    line.splice(first, -first, { kind, element: tag.element, start: open.start, end: tag.end });
  }
}

/** Between two words, as in "Click ⚙ to begin", an icon or a picture does the work of a word. */
function withNamedIcons(line: readonly Inline[]): Inline[] {
  return line.map((inline, i) => {
    const isPicture = /^(img|svg)$/.test(inline.element?.name ?? "") || mayBeIcon(inline.element);
    if (inline.kind !== "symbol" || !isPicture) return inline;
    const [before = "", after = ""] = [line[i - 1]?.words?.slice(-200), line[i + 1]?.words];
    return /\p{L}\s+$/u.test(before) && /^\s+\p{Ll}/u.test(after) ? { ...inline, kind: "name" } : inline;
  });
}

export function linesOf(source: string, tokens: readonly Token[], wishes: Wishes, controls: Controls): Inline[][] {
  const lines: Inline[][] = [[]];
  const closed = new Set(tokens.filter(({ kind }) => kind === "end").map(({ element }) => element));

  /** If tokens[first] opens an inline element that can be moved as one piece, the index of its last token. */
  function lastOfWhole(first: number, element: Element): number | undefined {
    if (wishes.translatesText(element) || !wishes.translatesText(element.parent) || !closed.has(element))
      return undefined;
    const open = [element];
    for (let i = first + 1; i < tokens.length; i++) {
      const { kind, element: inner } = tokens[i];
      if (kind === "end" && inner === element && (open.length === 1 || isOpaque(element))) return i;
      if (isOpaque(element) || kind === "comment") continue;
      if (kind === "text" ? wishes.translatesText(inner) : !isInline(inner)) return undefined;
      if (kind === "end" && open.pop() !== inner) return undefined;
      if (kind === "start" && inner) open.push(inner);
    }
    return undefined;
  }

  function scriptOf({ name }: Element, inner: readonly Token[]): Script | undefined {
    if ((name !== "sub" && name !== "sup") || inner.some(({ element }) => element?.name === "a")) return undefined;
    const texts = inner.filter(({ kind }) => kind === "text").map(({ start, end }) => source.slice(start, end));
    return { isLowered: name === "sub", text: decodeHTML(texts.join("")) };
  }

  for (let i = 0; i < tokens.length; i++) {
    const { kind, start, end, element } = tokens[i];
    if (i > 0 && start > tokens[i - 1].end) lines.push([]);
    const line = lines[lines.length - 1];
    const control = element && controls.get(element);
    if (kind === "comment") line.push({ kind: "unseen", start, end });
    else if (control?.first === i && /^(select|textarea)$/.test(element?.name ?? "")) {
      line.push({ kind: "name", element, start, end: tokens[control.last].end });
      i = control.last;
    } else if (kind === "text" && wishes.translatesText(element))
      line.push({ words: source.slice(start, end), start, end });
    else if (kind === "text" || !element || !(control || isInline(element))) line.length > 0 && lines.push([]);
    else if (kind === "empty") line.push({ kind: WHOLE.get(element.name) ?? "unseen", element, start, end });
    else {
      const last = kind === "start" ? lastOfWhole(i, element) : undefined;
      if (kind === "end") close(line, { kind: "close", element, start, end });
      else if (last === undefined) line.push({ kind: "open", element, start, end });
      else {
        const script = scriptOf(element, tokens.slice(i + 1, last));
        const stretch = { start, end: tokens[last].end };
        const isEnding = script && last === i + 2 && element.attributes.length === 0;
        if (isEnding && endsOrdinal(line.at(-1)?.words, script.text))
          line.push({ kind: "spelling", reads: script.text, ...stretch });
        else line.push({ kind: kindOfWhole(element), element, script, ...stretch });
        i = last;
      }
    }
  }
  return lines.map((line) => withFormulas(withNamedIcons(line), cut, joined));
}

function cut({ words = "", start }: Inline, from: number, to?: number): Inline {
  const [part, offset] = [words.slice(from, to), start + (from < 0 ? words.length + from : from)];
  return { words: part, start: offset, end: offset + part.length };
}

const joined = (formula: readonly Inline[]): Inline => ({
  kind: "name",
  start: formula[0].start,
  end: formula[formula.length - 1].end,
});

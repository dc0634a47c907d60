/** A form's controls, which mostly stand alone, but may be part of a sentence: "Show [10] entries". */
import { decodeHTML } from "entities/decode";
import { writeRich } from "../../text/rich.ts";
import { isProse } from "../prose.ts";
import type { Unit } from "../units.ts";
import { escapeText } from "../xml-escapes.ts";
import type { Element, Token } from "./tokens.ts";
import type { Wishes } from "./wishes.ts";

const CONTROL = /^(button|label|select|textarea|output|meter|progress)$/;

/** The indices of a control's start tag and end tag among the tokens. */
export type Controls = ReadonlyMap<Element, { readonly first: number; readonly last: number }>;

/** Those after which a sentence goes on, or that end one. */
export function controlsInSentences(source: string, tokens: readonly Token[], wishes: Wishes): Controls {
  const wordsOf = (token?: Token): string =>
    token?.kind === "text" && wishes.translatesText(token.element)
      ? decodeHTML(source.slice(token.start, token.end)).trim()
      : "";
  const starts = new Map<Element, number>();
  const controls = new Map<Element, { first: number; last: number }>();
  for (const [last, { kind, element }] of tokens.entries()) {
    if (!element || !CONTROL.test(element.name)) continue;
    if (kind === "start") starts.set(element, last);
    const first = kind === "end" ? starts.get(element) : undefined;
    if (first === undefined) continue;
    const [before, after] = [wordsOf(tokens[first - 1]), wordsOf(tokens[last + 1])];
    const goesOnInside = element.name === "label" && /^\p{Ll}/u.test(wordsOf(tokens[first + 1]));
    if (/^\p{Ll}/u.test(after) || (/\p{L}/u.test(before.slice(-1)) && (goesOnInside || /^[.,;!?]/.test(after))))
      controls.set(element, { first, last });
  }
  return controls;
}

/** A list moves through its sentence as one piece, and its choices are translated apart. */
export function choiceUnits(source: string, tokens: readonly Token[], controls: Controls, wishes: Wishes): Unit[] {
  const isListed = (element?: Element): boolean =>
    element !== undefined && ((element.name === "select" && controls.has(element)) || isListed(element.parent));
  return tokens.flatMap(({ kind, element, start, end }) => {
    if (controls.size === 0 || kind !== "text" || !isListed(element) || !wishes.translatesText(element)) return [];
    const words = decodeHTML(source.slice(start, end)).replace(/[ \t\r\n\f]+/g, " ");
    return isProse(words) ? [{ start, end, text: [words], write: (text) => escapeText(writeRich(text)) }] : [];
  });
}

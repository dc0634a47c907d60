/** Elements with no word between them may be a menu or a row of tags, and no sentence. */
import { decodeHTML } from "entities/decode";
import { hasLetter } from "../../text/letters.ts";
import type { Inline } from "./lines.ts";
import { attributeOf, type Element } from "./tokens.ts";

/** These style some of a sentence's words, or some of a word's letters. */
const STYLING = /^(b|i|u|s|em|strong|font|big|del|ins|mark|strike|ruby|rb)$/;
const SEPARATOR = /^[\s|·•/›»]*$/;
const ENDS_AS_PROSE = /[.!?…:,;。！？]\P{L}{0,9}$/u;

/** An element's words. */
interface Label {
  readonly element: Element;
  readonly words: string;
}

const firstClass = (element: Element): string | undefined => attributeOf(element, "class")?.trim().split(/\s/, 1)[0];

function areApart(left: Label, between: string, right: Label, isProse: boolean, isSentence: boolean): boolean {
  if (!SEPARATOR.test(between) || !hasLetter(left.words) || !hasLetter(right.words)) return false;
  const names = [left.element.name, right.element.name];
  if (names.every((name) => name === "a")) return !isSentence || between === "" || between.trim() !== "";
  if (/[|·•›]/.test(between)) return true;
  const startsAnew = /^[\p{Lu}\p{Lt}]/u.test(right.words.trimStart());
  const areAlike =
    names[0] === names[1] && !STYLING.test(names[0]) && firstClass(left.element) === firstClass(right.element);
  if (between !== "") return areAlike && startsAnew && !isProse;
  if (!/[\p{L}\d]{2}$/u.test(left.words) || !/^\p{L}/u.test(right.words)) return false;
  // They touch. One word may have two styles, as under a drop cap, but then it has no capital in its middle.
  if (startsAnew && (!/\p{Lu}$/u.test(left.words) || /^.\p{Ll}/u.test(right.words))) return true;
  return areAlike && !isProse && !/\s/.test(left.words + right.words);
}

/** A line cut before each label that follows another. */
export function cutAtLabels(line: readonly Inline[]): (readonly Inline[])[] {
  if (line.length < 6) return [line];
  const read = (inlines: readonly Inline[]): string => decodeHTML(inlines.map(({ words = "" }) => words).join(""));
  const labels: (Label & { readonly first: number; readonly last: number })[] = [];
  const opened: number[] = [];
  let hasBareWords = false;
  for (const [last, { kind, element, words }] of line.entries()) {
    if (kind === "open") opened.push(last);
    if (words && opened.length === 0) hasBareWords ||= hasLetter(decodeHTML(words));
    const first = kind === "close" ? opened.pop() : undefined;
    if (first !== undefined && element) labels.push({ element, words: read(line.slice(first, last)), first, last });
  }

  const isProse = ENDS_AS_PROSE.test(read(line).trimEnd().slice(-20));
  const byEnd = new Map(labels.map((label) => [label.last, label]));
  const cuts = labels.flatMap((right) => {
    const between = line[right.first - 1]?.words;
    const left = byEnd.get(right.first - (between === undefined ? 1 : 2));
    const isCut = left && areApart(left, decodeHTML(between ?? ""), right, isProse, isProse && hasBareWords);
    return isCut ? [left.last + 1, right.first] : [];
  });
  const bounds = [0, ...cuts.sort((a, b) => a - b), line.length];
  return bounds.slice(1).map((end, i) => line.slice(bounds[i], end));
}

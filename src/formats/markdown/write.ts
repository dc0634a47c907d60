/** Writes a translation as Markdown that parses into what it was meant to be. */
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { type Code, type RichText, tidy, writeRich } from "../../text/rich.ts";
import { type Escaping, escaped, IN_PARAGRAPH, isBare, reference } from "./escaping.ts";

export interface Place {
  readonly escaping: Escaping;
  /** How many quotations it stands in. Undefined where a line must not end, as in a cell. */
  readonly quotes?: number;
  readonly isMdx: boolean;
}

type Part = string | Code;

const ELEMENTS: Record<string, string> = { "*": "em", _: "em", "**": "strong", __: "strong", "~": "del", "~~": "del" };
const NODES: Record<string, string> = { emphasis: "em", strong: "strong", delete: "del" };
const BREAK = "<br />";

const isCode = (part?: Part): part is Code => typeof part === "object";
const writtenOf = (part: Part = ""): string => (isCode(part) ? part.written : part);
const isEmphasis = (part?: Part): part is Code & { kind: "open" | "close" } =>
  isCode(part) && (part.kind === "open" || part.kind === "close") && Object.hasOwn(ELEMENTS, part.written);
const endsLine = (part?: Part): boolean => isCode(part) && /^(?:\\|[ \t]*)[\r\n][\s>]*$/.test(part.written);
const isGap = (part?: Part): boolean => endsLine(part) || (typeof part === "string" && /^\s+$/.test(part));

/** Spaces go outside emphasis, and emphasis that holds nothing goes. */
function withTightEmphasis(text: RichText): RichText {
  const parts: Part[] = [];
  for (const part of text.flatMap((each): Part[] => (isCode(each) ? [each] : each.split(/(\s+)/).filter(Boolean)))) {
    let at = parts.length;
    const closes = isEmphasis(part) && part.kind === "close";
    if (closes) while (isGap(parts[at - 1])) at--;
    else if (isGap(part)) while (isEmphasis(parts[at - 1]) && (parts[at - 1] as Code).kind === "open") at--;
    const before = parts[at - 1];
    if (closes && isEmphasis(before) && before.kind === "open") parts.splice(at - 1, 1);
    else parts.splice(at, 0, part);
  }
  return tidy(parts);
}

/** No line is empty, and each that a code starts lies in the block that the text is for. */
export function withSoundLines(text: RichText, quotes: number | undefined): RichText {
  const parts = tidy(text.map((part) => (isCode(part) ? part : part.replace(/(?<!\s)\s*[\r\n]\s*/g, " ")))).filter(
    (part, i, all) => isCode(part) || !isGap(part) || !(i === 0 || i === all.length - 1 || endsLine(all[i - 1])),
  );
  return tidy(
    parts.map((part, i) => {
      const startsLine = i === 0 || endsLine(parts[i - 1]);
      if (!isCode(part)) {
        const words = startsLine ? part.replace(/^[ \t]+/, "") : part;
        return i === parts.length - 1 || (endsLine(parts[i + 1]) && / {2}$/.test(words)) ? words.trimEnd() : words;
      }
      // Two spans of code that touch would be one.
      const touches =
        !isBare(part) && part.written.startsWith("`") && isCode(parts[i - 1]) && writtenOf(parts[i - 1]).endsWith("`");
      if (touches) return { ...part, written: ` ${part.written}` };
      if (!endsLine(part)) return part;
      const isAtEdge = i === parts.length - 1 || (startsLine && !part.written.startsWith("\\"));
      if (quotes === undefined || isAtEdge)
        return part.kind === "spelling" ? (isAtEdge ? "" : " ") : { ...part, written: BREAK };
      if (part.written.split(">").length - 1 <= quotes) return part;
      return { ...part, written: part.written.replace(/[ \t>]*$/, "") };
    }),
  );
}

/** Emphasis depends only on what touches it, so other markup is shown to the parser as its two edges. */
function standIn(part: Part): Part {
  if (!isCode(part) || isEmphasis(part) || part.kind === "spelling") return part;
  if (endsLine(part)) return " ";
  if (part.kind === "open" && part.written === "[") return { kind: "open", written: "[" };
  if (part.kind === "close" && part.written.startsWith("]")) return { kind: "close", written: "](x)" };
  return [part.written[0], part.written.at(-1)].map((edge = "") => (/[\p{L}\p{N}]/u.test(edge) ? "x" : "%")).join("");
}

/** Whether every character comes out of the parser, with the emphasis that it should have. */
function parsesAsMeant(text: RichText, escaping: Escaping): boolean {
  const styled = (words: string, styles: readonly string[]): string =>
    words.replace(/\s/g, "").replace(/./gsu, (character) => `${character}${[...new Set(styles)].sort()}`);
  const shown = tidy(text.map((part) => (endsLine(part) ? " " : standIn(part))));
  const styles: string[] = [];
  let meant = "";
  for (const part of shown) {
    if (!isEmphasis(part)) meant += styled(isCode(part) ? (part.reads ?? "") : part, styles);
    else if (part.kind === "open") styles.push(ELEMENTS[part.written]);
    else styles.pop();
  }
  const parsed = (node: Nodes, around: readonly string[]): string => {
    if (node.type === "text") return styled(node.value, around);
    if (!("children" in node) || node.type === "list" || node.type === "blockquote") return "\0";
    return node.children.map((child) => parsed(child, [...around, NODES[node.type] ?? []].flat())).join("");
  };
  const source = (escaping === IN_PARAGRAPH ? "" : "# ") + escaped(shown, escaping);
  return parsed(fromMarkdown(source, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }), []) === meant;
}

const withoutBare = (text: RichText): RichText => tidy(text.map((part) => (isBare(part) ? part.written : part)));
const withStars = (text: RichText): RichText =>
  text.map((part) => (isEmphasis(part) ? { ...part, written: part.written.replaceAll("_", "*") } : part));

/** A marker between a letter and punctuation is no emphasis, unless that letter is written as a reference. */
function withSpeltNeighbours(text: RichText): RichText {
  const spelt = (letter: string): Code => ({ kind: "spelling", written: reference(letter), reads: letter });
  const meets = (marker: Part | undefined, kind: Code["kind"], inner = ""): boolean =>
    isEmphasis(marker) && marker.kind === kind && /[\p{P}\p{S}]/u.test(inner);
  return text.flatMap((part, i): Part[] => {
    if (isCode(part)) return [part];
    const parts: Part[] = [...part];
    const spell = (at: number): void => {
      const letter = parts[at];
      if (typeof letter === "string" && /[^\s\p{P}]/u.test(letter)) parts[at] = spelt(letter);
    };
    if (meets(text[i - 1], "close", writtenOf(text[i - 2]).at(-1))) spell(0);
    if (meets(text[i + 1], "open", writtenOf(text[i + 2])[0])) spell(parts.length - 1);
    return [...tidy(parts)];
  });
}

const withTags = (text: RichText): RichText =>
  text.map((part) =>
    isEmphasis(part) ? { ...part, written: `<${part.kind === "close" ? "/" : ""}${ELEMENTS[part.written]}>` } : part,
  );

export function writeMarkdown(given: RichText, { escaping, quotes, isMdx }: Place): string {
  let text = withSoundLines(withTightEmphasis(given), quotes);
  // MDX takes a bare "<" only before a space.
  const opensTag = (part: Part, i: number): boolean => writtenOf(part) === "<" && !/^\s/.test(writtenOf(text[i + 1]));
  if (isMdx) text = tidy(text.map((part, i) => (opensTag(part, i) ? "<" : part)));
  if (!/[*_~]/.test(writeRich(text)) && !text.some(isBare)) return escaped(text, escaping);
  if (parsesAsMeant(text, escaping)) return escaped(text, escaping);
  // Each remedy makes the source less pleasant to read.
  for (const remedy of [withoutBare, withStars]) {
    text = remedy(text);
    if (parsesAsMeant(text, escaping)) return escaped(text, escaping);
  }
  const spelt = withSpeltNeighbours(text);
  return escaped(parsesAsMeant(spelt, escaping) ? spelt : withTags(text), escaping);
}

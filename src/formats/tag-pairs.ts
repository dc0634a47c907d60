/** Tags that a file gives one by one, as an HTML string or XLIFF's `bpt` and `ept` do, and that may not pair up. */
import type { Code, RichText } from "../text/rich.ts";

export interface Tag extends Code {
  /** An `open` and a `close` with the same name may be a pair. */
  readonly pairsAs?: string;
}

/** Those that are well nested become elements. The others are kept as markup that encloses nothing. */
export function withPairs(parts: readonly (string | Tag)[]): RichText {
  const elements = new Map<number, number>();
  const open: number[] = [];
  for (const [i, part] of parts.entries()) {
    if (typeof part === "string") continue;
    if (part.kind === "open") open.push(i);
    if (part.kind !== "close") continue;
    const nearest = open.slice(-20).findLast((at) => (parts[at] as Tag).pairsAs === part.pairsAs);
    if (nearest === undefined) continue;
    open.length = open.lastIndexOf(nearest);
    elements.set(nearest, nearest).set(i, nearest);
  }
  return parts.map((part, i) => {
    if (typeof part === "string" || (part.kind !== "open" && part.kind !== "close")) return part;
    const { pairsAs: _, ...code } = part;
    return elements.has(i) ? { ...code, element: elements.get(i) } : { ...code, kind: "unseen" };
  });
}

export const HTML_TAG = /(<\/?[a-zA-Z][a-zA-Z\d]{0,20}(?:\s[^<>=]{0,80}=[^<>]{0,2000}| ?\/)?>)/;

export function htmlTag(written: string): Tag {
  const [, slash, name] = /^<(\/?)(\w+)/.exec(written.toLowerCase()) as string[];
  return /^[bh]r$/.test(name) ? { kind: "pause", written } : { kind: slash ? "close" : "open", written, pairsAs: name };
}

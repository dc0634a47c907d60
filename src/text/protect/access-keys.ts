/** The sign before a menu's access key: "&File" and "E&xit" in Windows and Qt, "Save _As" in GTK. */
import { needsNoSpaces } from "../letters.ts";
import type { Find } from "../marked.ts";
import type { Insert, Part } from "../parts.ts";
import type { Repertoire } from "../repertoire.ts";

const LONGEST_LABEL = 100;
const SIGN = /(?<![\p{L}\d&_])(\p{L}*)(&|(?<!\S)_(?=\p{Lu}\p{Ll}))(\p{L}+)(?![\p{L}\d_&;=])/gu;

export function findAccessKeys(text: string, repertoire: Repertoire): Find[] {
  if (!/[&_]\p{L}/u.test(text)) return [];
  return Array.from(text.matchAll(/^.+$/gm)).flatMap(({ index, 0: line }): Find[] => {
    const [match, another] = line.length <= LONGEST_LABEL ? line.matchAll(SIGN) : [];
    if (!match || another) return [];
    const [, before, sign, after] = match;
    // "AT&T" and "rock&roll" are two words each.
    const isOneWord =
      before === "" ||
      (/^\p{Ll}/u.test(after) &&
        (Math.min(before.length, after.length) < 3 ||
          repertoire.piecesOf(before + after) < repertoire.piecesOf(before) + repertoire.piecesOf(after)));
    if (!isOneWord || (sign === "_" && line.lastIndexOf("_") !== match.index)) return [];
    const start = index + match.index + before.length;
    return [{ start, end: start + 1, kind: "unseen", accessKey: after[0] }];
  });
}

/** Puts the sign before the same letter, best at the start of a word, or else before the first letter. */
export function withAccessKey(parts: readonly Part[], sign: Insert): Part[] {
  const key = sign.accessKey ?? "";
  const words = parts.filter((part) => typeof part === "string").join("");
  // Chinese and Japanese menus add the key in brackets.
  if (needsNoSpaces(words)) return [...parts, { ...sign, output: `(${sign.output}${key.toUpperCase()})` }];
  for (const pattern of [`(?<!\\p{L})${key}`, key, "\\p{L}"]) {
    for (const [i, part] of parts.entries()) {
      const at = typeof part === "string" ? part.search(new RegExp(pattern, "iu")) : -1;
      if (typeof part === "string" && at >= 0)
        return parts.toSpliced(i, 1, part.slice(0, at), { ...sign, kind: "open" }, part.slice(at));
    }
  }
  return [sign, ...parts];
}

/** Applies the table of rules to a text. */
import { standsAlone } from "../letters.ts";
import { type Find, type Found, spanOf, type Wording } from "../marked.ts";
import { RULES, type Rule, type Treatment } from "./rules.ts";

/** Most text has none of these signs, and is spared the rules. */
const SIGNS = /[^ -!"'-),-.:;?A-Za-z\u00c0-\u024f\u0370-\u1fff\u2010-\u2027\n]|[.:;]\S|\s-\S|[a-z]-?[A-Z]|\(\)/;
const CONTEXT = 80;
const MOST_OPEN = 20;

/** It must stand in a translation as it is, and not as the start or the end of a longer path or option. */
function copied(source: string): Wording {
  function find(output: string): Found[] {
    const copies: Found[] = [];
    for (let start = output.indexOf(source); start >= 0; start = output.indexOf(source, start + 1)) {
      const end = start + source.length;
      const startsFree = /^[\p{L}\d]/u.test(source)
        ? !/(?:[/\\_+]|\w\.)$/.test(output.slice(Math.max(0, start - 2), start))
        : !/[\w./\\-]/.test(output[start - 1] ?? "");
      const runsOn = /^(?:[/\\_]|\.\w)/.test(output.slice(end, end + 2));
      if (startsFree && !runsOn && standsAlone(output, start, end)) copies.push({ start, end, text: source });
    }
    return copies;
  }
  return { source, targets: [source], find };
}

/** Gives the two halves of each pair an element of their own. */
function paired(finds: readonly (Find & Treatment)[], text: string): Find[] {
  const elements = new Map<Find, number>();
  let opened: (Find & Treatment)[] = [];
  for (const find of finds) {
    if (find.kind === "open" && opened.push(find) > MOST_OPEN) opened.shift();
    if (find.kind !== "close") continue;
    const index = opened.findLastIndex(({ pair }) => pair === find.pair);
    const open = opened[index];
    if (!open) continue;
    opened = opened.slice(0, index);
    // Negative, so as to be no element of a format.
    if (!text.slice(open.end, find.start).includes("\n"))
      for (const half of [open, find]) elements.set(half, -1 - open.start);
  }
  return finds.map((find) => {
    const { isTried, pair, ...mark } = find;
    if (pair) return elements.has(find) ? { ...mark, element: elements.get(find) } : { ...mark, kind: "symbol" };
    return isTried ? { ...mark, plain: copied(text.slice(mark.start, mark.end)) } : mark;
  });
}

function finder(rules: readonly Rule[]): (text: string) => Find[] {
  let any: RegExp | undefined;
  return (text) => {
    if (!SIGNS.test(text)) return [];
    any ??= new RegExp(rules.map(({ pattern }) => `(${pattern})`).join("|"), "gu");
    const finds = Array.from(text.matchAll(any)).flatMap((match) => {
      const { is } = rules[match.findIndex((group, i) => i > 0 && group !== undefined) - 1];
      const { start, end } = spanOf(match);
      const treatment =
        typeof is === "function" ? is(match[0], text.slice(Math.max(0, start - CONTEXT), end + CONTEXT)) : is;
      return treatment ? { start, end, ...treatment } : [];
    });
    return paired(finds, text);
  };
}

export const findPatterns = finder(RULES);
export const findInventions = finder(RULES.filter(({ isNeverWritten }) => isNeverWritten));

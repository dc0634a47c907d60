import { type Find, spanOf } from "../marked.ts";

/** A minus sign that starts a word belongs to the number. On its own, a model is apt to drop it. */
const NUMBER = /((?<![^\s(])-)?(\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}(?!\d))*)/g;

/** A time of day is often rightly changed, as "10 p.m." is into "22 Uhr". */
const TIME = /(?<=\d:)|\d\d?(?:\.\d\d)?(?::\d| ?(?:[ap]\.?m|o['’]clock|Uhr|h|heures|uur)(?![a-z]))/iy;

/** The numbers that a translation must hold, perhaps with other separators. A single digit may become a word. */
export function findNumbers(text: string): Find[] {
  const finds: Find[] = [];
  if (!/\d/.test(text)) return finds;
  for (const match of text.matchAll(NUMBER)) {
    const [source, sign = "", digits] = match;
    TIME.lastIndex = match.index + sign.length;
    if (source.length === 1 || TIME.test(text)) continue;
    const swapped = digits.replace(/[.,]/g, (separator) => (separator === "." ? "," : "."));
    const regrouped = ["", " ", "\u00a0", "\u202f"].map((gap) => swapped.replace(/(?<!^0)\D(?=\d{3}(?!\d))/g, gap));
    const targets = [...new Set([digits, swapped, ...regrouped])].map((form) => sign + form);
    finds.push({ ...spanOf(match), kind: "number", plain: { source, targets } });
  }
  return finds;
}

/** The runs of digits that only one of the texts holds. */
export function changedDigits(source: string, target: string): { lost: string[]; invented: string[] } {
  const invented: string[] = target.match(/\d+/g) ?? [];
  const lost = (source.match(/\d+/g) ?? []).filter((run) => {
    const match = invented.indexOf(run);
    return match < 0 || invented.splice(match, 1).length === 0;
  });
  return { lost, invented };
}

/** What its English neighbours tell of a placeholder, so that its stand-in gets the grammar of a count or a date. */
import { type Found, spanOf } from "../marked.ts";
import { isSlot, type Part, type Slot } from "../parts.ts";
import { simpleDates } from "../values/dates.ts";
import type { Customs } from "../values/value.ts";

const IN_DIGITS = /^\d{4}-\d\d-\d\d$/;
const NAMES_A_DATE = /date|day|deadline|[a-z]_?(?:at|on)\W*$/i;
const BEFORE_A_COUNT = /\b(?:at least|at most|(?:more|less|fewer) than|up to|exactly) $/i;
const COUNTED = [
  ...[
    "character",
    "letter",
    "digit",
    "word",
    "line",
    "row",
    "column",
    "page",
    "byte",
    "pixel",
    "point",
    "item",
    "file",
  ],
  ...["result", "error", "second", "minute", "hour", "day", "week", "month", "year", "user", "member", "message"],
];
const AFTER_A_COUNT = new RegExp(
  `^%|^ (?:more |new |other |unread )?(?:people|(?:${COUNTED.join("|")})(?:s\\b|\\(s\\)))`,
);

export const countsBetween = (before: string, after: string): boolean =>
  BEFORE_A_COUNT.test(before) || AFTER_A_COUNT.test(after);

function inRole(slot: Slot, before: string, after: string, customs: Customs): Slot {
  const { written, output } = slot;
  if (IN_DIGITS.test(written) || (/\bon $/i.test(before) && NAMES_A_DATE.test(written))) {
    return { ...slot, simpler: simpleDates(customs) };
  }
  if (/^ ago\b/.test(after)) {
    const find = (text: string): Found[] =>
      Array.from(text.matchAll(/(?<!\d)11 \p{L}+/gu), (match) => ({ ...spanOf(match), text: output }));
    return { ...slot, plain: { source: "11 days", targets: ["11"], find } };
  }
  return countsBetween(before, after) ? { ...slot, isNumber: true } : slot;
}

export function withRoles(parts: readonly Part[], customs: Customs): Part[] {
  const wordsAt = (i: number): string => {
    const part = parts[i];
    return typeof part === "string" ? part : "";
  };
  return parts.map((part, i) =>
    isSlot(part) && !part.plain && !part.simpler ? inRole(part, wordsAt(i - 1), wordsAt(i + 1), customs) : part,
  );
}

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import type { TestContext } from "vitest";
import { Random } from "../../src/base/random.ts";
import { sharedData } from "../support/peers.ts";

const FRAGMENTS = [
  ...["</s>", "<unk>", "<s>", "<0x41>", "__proto__", "constructor", "a", "aa", "b", "the", "ß", "10", ".", "!!!"],
  ...[" ", " ", "  ", "\u2581", "\u2585", "\t", "\n", "\r", "\0", "\x1b", "\f", "\u00a0", "\u0085", "\u2028", "\u3000"],
  ...[
    "\ufeff",
    "\ufffd",
    "\uffff",
    "\ud83c",
    "\udf89",
    "🎉",
    "👩‍👩‍👧",
    "𠮷",
    "e\u0301",
    "ﬁ",
    "日本",
    "です",
    "ー",
    "Жук",
  ],
];

export function awkwardTexts(count: number, seed: number): string[] {
  const random = new Random(seed);
  const text = () => Array.from({ length: random.below(12) }, () => random.pick(FRAGMENTS)).join("");
  return Array.from({ length: count }, text);
}

export function sentencesOf(context: TestContext, paths: string[]): string[] {
  return paths.flatMap((path) => {
    const bytes = readFileSync(sharedData(context, path));
    return (path.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString().split(/[\t\n]/);
  });
}

/** Python cannot turn half a surrogate pair into UTF-8, so it gets the text as a file would hold it. */
export const asSaved = (text: string): string => Buffer.from(text).toString();

/** Stretches of Unicode: its start, combining marks, many scripts, Hangul's letters, compatibility forms, and all of it. */
const RANGES = [
  [0x20, 0x21],
  [0, 0x80],
  [0x61, 0x7b],
  [0x80, 0x250],
  [0x300, 0x370],
  [0x370, 0x1100],
  [0x1100, 0x1200],
  [0x1e00, 0x3400],
  [0xf900, 0x10000],
  [0x1d400, 0x1fa00],
  [0, 0x110000],
];

export function randomUnicode(count: number, seed: number): string[] {
  const random = new Random(seed);
  const stretch = () => {
    const [first, end] = random.pick(RANGES);
    return String.fromCodePoint(
      ...Array.from({ length: 1 + random.below(3) }, () => first + random.below(end - first)),
    );
  };
  return Array.from({ length: count }, () => Array.from({ length: random.below(16) }, stretch).join(""));
}

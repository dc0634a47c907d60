/** What Apple's strings may hold beside their words. */
import type { RichText } from "../../text/rich.ts";
import { withArguments } from "../printf.ts";
import { type Tag, withPairs } from "../tag-pairs.ts";

/** "%arg" is a substitution's count, and "^[3 cat](inflect: true)" has the system inflect the words within. */
const SYNTAX = /(%arg|\^\[|\]\(\w{1,40}: [^()]{1,200}\))/;

function codeFor(written: string): Tag {
  if (written === "%arg") return { kind: "number", written, position: 0 };
  return { kind: written === "^[" ? "open" : "close", written, pairsAs: "^[" };
}

export function readAppleText(text: string): RichText {
  const parts = text.split(SYNTAX).map((piece, i) => (i % 2 === 0 ? piece : codeFor(piece)));
  return withArguments(withPairs(parts.filter(Boolean)));
}

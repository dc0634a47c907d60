/** Writes a message again, quoted so that ICU reads the words as words. */
import { MARK, seal } from "../../text/marked.ts";
import { type RichText, tidy } from "../../text/rich.ts";
import type { Tree } from "./branches.ts";
import type { Choice, Dialect, MessageCode } from "./parse.ts";

/** The codes that the passage came with are sealed. `translationOf` gives each branch's text. */
export function printTree(
  tree: Tree,
  dialect: Dialect,
  translationOf: (text: RichText) => RichText,
  around?: Choice,
): string {
  if ("text" in tree) {
    const parts = tidy(translationOf(tree.text));
    const printed = parts.map((part, i) =>
      typeof part === "string"
        ? quoted(part, dialect, around, i === parts.length - 1 && !around)
        : printCode(part, around),
    );
    return printed.join("");
  }
  const { choice, branches } = tree;
  const options = branches.map(
    ([selector, branch]) => `${selector} {${printTree(branch, dialect, translationOf, choice)}}`,
  );
  return `${headOf(choice)} ${options.join(" ")}}`;
}

const headOf = ({ argument, kind, offset }: Omit<Choice, "options">): string =>
  `{${argument}, ${kind},${offset === 0 ? "" : ` offset:${offset}`}`;

/** A "#" belongs to the nearest choice, so one that has moved into another must name its argument. */
function printCode({ written, index, argument = "", offset }: MessageCode, around?: Choice): string {
  if (index !== undefined) return seal(index);
  const isAtHome = around?.kind !== "select" && around?.argument === argument && around.offset === offset;
  if (offset === undefined || isAtHome) return written;
  return offset === 0 ? `{${argument}, number}` : `${headOf({ argument, kind: "plural", offset })} other {#}}`;
}

/** An apostrophe is doubled only where it would start a quotation, which keeps most text as people write it. */
function quoted(words: string, { hasQuoting, hasTags }: Dialect, around: Choice | undefined, isLast: boolean): string {
  const sealed = words.replaceAll(MARK, seal(-1));
  if (!hasQuoting) return sealed.replaceAll("{", "(").replaceAll("}", ")");
  const pound = around && around.kind !== "select" ? "|#" : "";
  const syntax = `[{}]${pound}${hasTags ? String.raw`|<(?![a-zA-Z][\w.-]*/>)(?=[a-zA-Z/]|$)` : ""}`;
  const special = new RegExp(`((?:${syntax})(?:${syntax}|')*)|'(?=['{}<>#|]${isLast ? "" : "|$"})|(?<=')'`, "g");
  return sealed.replace(special, (_, run?: string) => (run ? `'${run.replaceAll("'", "''")}'` : "''"));
}

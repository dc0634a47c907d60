/** Taking members out of a file and putting them in, so that it still looks as its author laid it out. */
import type { Span as Stretch } from "../../text/marked.ts";
import type { Edit, TextFile } from "../edits.ts";

const COMMA = /(?:\s|(?:\/\/|#).*$|\/\*(?:[^*]|\*(?!\/))*\*\/)*,/my;
const REST_OF_LINE = /[ \t]*(?:(?:\/\/|#).*)?(?:\r\n?|\n|$)/y;

function endOfMatch(pattern: RegExp, text: string, at: number): number | undefined {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** What stands before an offset on its line, if that is only an indent. A YAML item's dash is part of one. */
export function indentAt(text: string, offset: number): string | undefined {
  let start = offset;
  while (start > 0 && " \t-".includes(text[start - 1])) start--;
  return start === 0 || "\r\n".includes(text[start - 1]) ? text.slice(start, offset) : undefined;
}

/** What parts a member from another that is put before it. */
export function gapBefore({ text, lineEnd }: TextFile, member: Stretch, hasCommas = false): string {
  const indent = indentAt(text, member.start);
  return (hasCommas ? "," : "") + (indent === undefined ? " " : lineEnd + indent.replaceAll("-", " "));
}

export function removals(
  text: string,
  members: readonly Stretch[],
  gone: ReadonlySet<Stretch>,
  hasCommas = false,
): Edit[] {
  const edits: Edit[] = [];
  const remove = (start: number, end: number): void => void edits.push({ start, end, text: "" });
  const pastComma = ({ end }: Stretch): number | undefined => (hasCommas ? endOfMatch(COMMA, text, end) : undefined);

  for (const member of gone) {
    const end = pastComma(member) ?? member.end;
    const [indent, nextLine] = [indentAt(text, member.start), endOfMatch(REST_OF_LINE, text, end)];
    const isAlone = indent !== undefined && !indent.includes("-") && nextLine !== undefined;
    if (isAlone) remove(member.start - indent.length, nextLine);
    else remove(member.start, end + Number(text[end] === " " && /[ {[]/.test(text[member.start - 1])));
  }
  const [last, lastKept] = [members.at(-1), members.findLast((member) => !gone.has(member))];
  const spareComma = last && lastKept && last !== lastKept && !pastComma(last) && pastComma(lastKept);
  if (spareComma) remove(spareComma - 1, spareComma);
  return edits;
}

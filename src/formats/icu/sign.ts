/** How ICU messages are spotted. It is apart from the parser, which is loaded only for a text that has one. */
const CHOICES = "plural|select|selectordinal";
const argumentOf = (types: string): string =>
  String.raw`\{\s{0,80}[\p{L}\p{N}_]{1,80}\s{0,80},\s{0,80}(?:${types})\s{0,80}`;

/** How a choice starts. */
export const CHOICE = new RegExp(`${argumentOf(CHOICES)},`, "u");
/** An argument that only ICU has. In two braces it is i18next's. */
export const TYPED_ARGUMENT = new RegExp(`(?<!\\{)${argumentOf(`${CHOICES}|number|date|time`)}[,}]`, "u");

/** How far a message that is laid out over several lines is followed. */
const LONGEST_LAYOUT = 10_000;

/** From `start` up to the first line end at which no brace is open. */
export function untilBalanced(text: string, start: number): string {
  const layout = text.slice(start, start + LONGEST_LAYOUT);
  let depth = 0;
  for (const { 0: sign, index } of layout.matchAll(/[{}\r\n]/g)) {
    if (sign === "{" || sign === "}") depth += sign === "{" ? 1 : -1;
    else if (depth <= 0) return layout.slice(0, index);
  }
  return layout;
}

/** Where the message starts that a cut at this offset would part. The offset itself, if there is none. */
export function startOfMessageAt(text: string, offset: number): number {
  const from = Math.max(0, offset - LONGEST_LAYOUT);
  let taken = 0;
  for (const { index, 1: line } of text.slice(from, offset + 250).matchAll(/[\r\n]([^\r\n]+)/g)) {
    const start = from + index + 1;
    if (start < taken || start >= offset || !CHOICE.test(line)) continue;
    taken = start + untilBalanced(text, start).length;
    if (taken > offset) return start;
  }
  return offset;
}

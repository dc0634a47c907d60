/** Placeholders that an app fills with tags: "%1$ssign up%2$s", or "$LINK_START$Learn more$LINK_END$". */
import { type Code, type RichText, tidy } from "../text/rich.ts";

const NAMED = /(\$\w{1,80}\$|%?\{\w{1,80}\}|\{\{\w{1,80}\}\})/;

/** They become an element round their words, which would otherwise be taken for a part of them. */
export function withEnclosing(text: RichText): RichText {
  const found = new Set<Code>();
  const parts = text.flatMap((part): RichText => {
    if (typeof part !== "string") return [part];
    return part.split(NAMED).flatMap((written, i): RichText => {
      if (i % 2 === 0) return written === "" ? [] : [written];
      const code: Code = { kind: "name", written };
      found.add(code);
      return [code];
    });
  });
  const isName = (part?: string | Code): part is Code => typeof part === "object" && part.kind === "name";
  const has = (part: string | Code | undefined, pattern: RegExp): boolean =>
    typeof part === "string" && pattern.test(part);

  let element = parts.reduce((last, part) => Math.max(last, (typeof part === "object" && part.element) || 0), 0);
  for (const [i, open] of parts.entries()) {
    const [words, close] = [parts[i + 1], parts[i + 2]];
    const touchesWords = has(words, /^\p{L}{2}/u) && has(words, /[\p{L}.!?]$/u);
    const standsApart = !has(parts[i - 1], /[\p{L}\d/._-]$/u) && !has(parts[i + 3], /^[\p{L}\d/_]/u);
    if (!isName(open) || !isName(close) || !touchesWords || !standsApart) continue;
    element++;
    [parts[i], parts[i + 2]] = [
      { ...open, kind: "open", element },
      { ...close, kind: "close", element },
    ];
  }
  return tidy(parts.map((part) => (typeof part !== "string" && found.has(part) ? part.written : part)));
}

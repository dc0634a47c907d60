/** A string in the style of the one that it replaces, unless YAML 1.1 or 1.2 would then read something else. */
import type { Scalar } from "yaml";

/** Only double quotes can hold these. YAML 1.1 also breaks lines at NEL and at Unicode's separators. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\ufeff\ufffe\uffff]/gu;
const NO_STRING = /^(y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;

const isPrintable = (text: string): boolean => text.search(UNPRINTABLE) < 0;

export function inlineScalar(text: string, style: Scalar["type"], inFlow: boolean): string {
  const canBePlain = /^\p{L}/u.test(text) && !NO_STRING.test(text) && !/: | #|[:\s]$/.test(text);
  if (isPrintable(text)) {
    if (style === "PLAIN" && canBePlain && !(inFlow && /[,:?[\]{}]/.test(text))) return text;
    if (style === "QUOTE_SINGLE") return `'${text.replaceAll("'", "''")}'`;
  }
  return JSON.stringify(text).replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** `old` runs from the header of a block to the end of its last line. */
export function blockScalar(text: string, old: string, lineEnd: string): string {
  const [, style, comment, indent] = /^([|>])[-+\d]*(.*)(?:[\r\n ]*[\r\n]( +))?/.exec(old) as string[];
  const lines = text.replace(/\n$/, "").split("\n");
  const fits =
    indent && /^\S/.test(text) && lines.at(-1) && lines.every((line) => isPrintable(line) && !/^ +$/.test(line));
  if (!fits) return inlineScalar(text, "QUOTE_DOUBLE", false) + comment;
  const header = (lines.length > 1 ? "|" : style) + (text.endsWith("\n") ? "" : "-");
  return [header + comment, ...lines.map((line) => line && indent + line)].join(lineEnd);
}

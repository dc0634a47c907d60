/** What a translated locale file has kept of its source, and how much of it was translated. */
import type { Format } from "../../src/formats/format.ts";
import { writeRich } from "../../src/text/rich.ts";

/** Apart from the product's own patterns, so that it can find what they miss. */
const PLACEHOLDER =
  /\$t\([^)]*\)|\{\{[^{}]*\}\}|%?\{\w+\}|\$\w+\$|(?<!\d)%(\d\$|\(\w+\))?[\d.]*l{0,2}[sdf@]|<\/?[a-zA-Z\d]+(\s[^<>]*=[^<>]*| ?\/)?>|https?:\/\/[^\s"<]*\w/g;

export interface Comparison {
  readonly pairs: readonly { readonly key: string; readonly source: string; readonly text?: string }[];
  /** Keys that are missing, or that have other placeholders than their source. */
  readonly faults: readonly string[];
  readonly withWords: number;
  readonly unchanged: readonly string[];
}

/** By key: a file's strings for the target. */
export function stringsOf(format: Format, file: Uint8Array, target: string): Map<string, string> {
  const isBilingual = format.layout === "bilingual";
  return new Map(
    format.spans(file, isBilingual ? target : undefined).flatMap((span) => {
      const text = isBilingual ? span.translation?.text : span.text;
      return text ? [[span.key, writeRich(text)] as const] : [];
    }),
  );
}

export function compare(format: Format, source: Uint8Array, output: Uint8Array, target: string): Comparison {
  const translations = stringsOf(format, output, target);
  const spans = format.spans(source, target).filter(({ text, translation }) => text.length > 0 && !translation);
  const pairs = spans.map(({ key, text }) => ({ key, source: writeRich(text), text: translations.get(key) }));
  const faults = pairs.flatMap(({ key, source, text }, i) => {
    if (text === undefined) return [`${key} is missing`];
    const [wanted, found] = [source, text].map((each) => {
      const all = (each.match(PLACEHOLDER) ?? []).map((placeholder) => placeholder.replace(/^%\d\$/, "%")).sort();
      return (spans[i].syntax ? [...new Set(all)] : all).join(" ");
    });
    // A choice's branch of one word looks like a placeholder. ICU's own runtime judges those.
    return wanted === found || /, ?(plural|select)/.test(source) ? [] : [`${key} has "${found}", not "${wanted}"`];
  });
  const worded = pairs.filter(
    ({ source }, i) =>
      spans[i].text.some((part) => typeof part === "string") && /\p{L}{2}/u.test(source.replace(PLACEHOLDER, "")),
  );
  const unchanged = worded.filter(({ source, text }) => source === text).map(({ source }) => source);
  return { pairs, faults, withWords: worded.length, unchanged };
}

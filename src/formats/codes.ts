/** Whether a translation has its source's codes, and finding them in one that is only text. */
import { MARK } from "../text/marked.ts";
import { type Code, type RichText, tidy, writeRich } from "../text/rich.ts";

const codesOf = (text: RichText): Code[] => text.filter((part) => typeof part !== "string");
const essential = (text: RichText): Code[] => codesOf(text).filter(({ kind }) => kind !== "spelling");
const marksIn = (text: RichText): number => writeRich(text).split(MARK).length;

export const hasWords = (text: RichText): boolean =>
  text.some((part) => typeof part === "string" && /\p{L}/u.test(part));

/** Those of `wanted` that `had` lacks. One that is wanted twice must be there twice. */
export function lacking(wanted: readonly string[], had: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const each of had) counts.set(each, (counts.get(each) ?? 0) + 1);
  return wanted.filter((each) => {
    const count = counts.get(each) ?? 0;
    counts.set(each, count - 1);
    return count <= 0;
  });
}

/** Why a translation may not be written, as a sentence. An ICU message `mayRepeat` its codes, once in each branch. */
export function faultOf(source: RichText, translation: RichText, mayRepeat = false): string | undefined {
  const [wanted, had] = [source, translation].map((text) => {
    const codes = essential(text).map(({ written }) => written);
    return mayRepeat ? [...new Set(codes)] : codes;
  });
  const shown = (codes: string[]): string => [...new Set(codes)].join(", ").slice(0, 120) || "some markup";
  const [lost, added] = [lacking(wanted, had), lacking(had, wanted)];
  if (lost.length > 0) return `The translation lost ${shown(lost)}.`;
  if (added.length > 0) return `The translation repeats ${shown(added)}.`;
  if (marksIn(translation) > marksIn(source)) return "The translation holds a placeholder that could not be restored.";
  return hasWords(source) && writeRich(translation).trim() === "" ? "The translation is empty." : undefined;
}

/** A written translation with the codes of `source` as parts. Undefined unless each is there once, and tags pair up. */
export function withCodesOf(source: RichText, written: string): RichText | undefined {
  const waiting = new Map<string, Code[]>();
  for (const code of codesOf(source)) waiting.set(code.written, [...(waiting.get(code.written) ?? []), code]);
  const spellings = [...waiting.keys()].filter((each) => each !== "").sort((a, b) => b.length - a.length);
  const pattern = spellings.map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");

  const parts: (string | Code)[] = [];
  const open: (number | undefined)[] = [];
  for (const [i, piece] of (pattern === "" ? [written] : written.split(new RegExp(`(${pattern})`))).entries()) {
    const codes = (i % 2 === 1 && waiting.get(piece)) || undefined;
    const code = codes?.[0]?.kind === "spelling" ? codes[0] : codes?.shift();
    if (codes && !code) return undefined;
    if (code?.kind === "open") open.push(code.element);
    if (code?.kind === "close" && open.pop() !== code.element) return undefined;
    parts.push(code ?? piece);
  }
  return faultOf(source, parts) === undefined ? tidy(parts) : undefined;
}

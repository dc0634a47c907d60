import { DragomanError } from "../base/errors.ts";
import { type Languages, sameCode } from "./language.ts";

/** Reads `--pair`: `en-de`, `en-pt-BR`, `zh_Hans-en`, or any two codes round a colon, as in `en:pt-br`. */
export function parseLanguages(pair: string): Languages {
  const text = /[a-z]/.test(pair) ? pair.trim() : pair.trim().toLowerCase();
  // Regions and scripts begin with a capital or a digit, so a small letter after a hyphen begins a language.
  const codes = text.split(text.includes(":") ? ":" : /-(?=[a-z])/);
  if (codes.length !== 2 || !codes.every((code) => /^[a-z][\w-]*$/i.test(code))) {
    throw new DragomanError(
      `--pair "${pair}" does not name two languages. Write source-target, as in en-de, en-pt-BR or zh_Hans-en.`,
    );
  }
  const [source, target] = codes;
  if (sameCode(source, target)) {
    throw new DragomanError(`--pair "${pair}" names one language twice. Give each side its own code, as in src-tgt.`);
  }
  return { source, target };
}

/** The value of `--pair` that gives these languages. */
export function pairFlag({ source, target }: Languages): string {
  return `${source}${/-[a-z]/.test(source + target) || !/^[a-z]/.test(target) ? ":" : "-"}${target}`;
}

export const turnedRound = ({ source, target }: Languages): Languages => ({ source: target, target: source });

export const isSameDirection = (a: Languages, b: Languages): boolean =>
  sameCode(a.source, b.source) && sameCode(a.target, b.target);

/** Reads several values of `--pair`, with commas between them. One that is repeated counts once. */
export function parseDirections(pairs: string): Languages[] {
  const all = pairs.split(",").map(parseLanguages);
  return all.filter((direction, i) => all.findIndex((other) => isSameDirection(other, direction)) === i);
}

/** Matches the two files of a parallel corpus by their names. */
import { nameOf, type Source } from "../files/bytes.ts";
import { closeness } from "../languages/labels.ts";
import { type Languages, sameCode } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";

/** A file named like `train.en`, `train.en.gz`, `train.en.txt` or `newstest2014-deen-src.en.sgm`. */
export interface Side {
  file: Source;
  stem: string;
  ending: string;
  isSgml: boolean;
  role?: "src" | "ref";
}

const SGML_SIDE = /^(.+?)(?:-(src|ref))?\.([\w-]+)\.(?:sgml?|xml)$/i;
const PLAIN_SIDE = /^(.+?)\.([\w-]+)(?:\.txt)?$/i;
/** Endings that name a format, or what OPUS packs beside the text. */
const NOT_A_LANGUAGE = /^(tsv|tab|csv|txt|jsonl?|ndjson|tmx|xml|sgml?|zip|ids|scores?|md|pdf)$/i;

export function sideOf(file: Source): Side | undefined {
  const name = nameOf(file).replace(/\.gz$/i, "");
  const sgml = SGML_SIDE.exec(name);
  if (sgml) return { file, stem: sgml[1], ending: sgml[3], isSgml: true, role: sgml[2] as Side["role"] };
  const plain = PLAIN_SIDE.exec(name);
  return plain && !NOT_A_LANGUAGE.test(plain[2])
    ? { file, stem: plain[1], ending: plain[2], isSgml: false }
    : undefined;
}

/** The file for each language, where there is one. Earlier sides win over equally good ones. */
export function matchSides(sides: readonly Side[], { source, target }: Languages): (Side | undefined)[] {
  function match(candidates: readonly Side[], code: string, other: string, role: Side["role"]): Side | undefined {
    const exact = candidates.filter((side) => sameCode(side.ending, code));
    const isNear = (side: Side): boolean => closeness(side.ending, code) > closeness(side.ending, other);
    const fitting = exact.length > 0 ? exact : candidates.filter(isNear);
    if (exact.length === 0 && endingsOf(fitting).length > 1) return undefined;
    return fitting.find((side) => side.role === role) ?? fitting[0];
  }
  // Text that was taken out of SGML often lies beside it, and the two kinds do not mix.
  const kinds = [...new Set(sides.map((side) => side.isSgml))].map((isSgml) => {
    const candidates = sides.filter((side) => side.isSgml === isSgml);
    return [match(candidates, source, target, "src"), match(candidates, target, source, "ref")];
  });
  return kinds.find(([first, second]) => first && second) ?? kinds[0] ?? [undefined, undefined];
}

/** Only `src` and `ref` in their names give two files a direction. */
export function statedLanguages(sides: readonly Side[]): Languages | undefined {
  const [sources, targets] = ["src", "ref"].map((role) => endingsOf(sides.filter((side) => side.role === role)));
  const isClear = sources.length === 1 && targets.length === 1 && sources[0] !== targets[0];
  return isClear ? { source: sources[0], target: targets[0] } : undefined;
}

/** What to type, if these are the sides of two languages. */
export function pairRemedy(sides: readonly Side[]): string | undefined {
  const [source, target] = endingsOf(sides);
  if (target === undefined) return undefined;
  const flags = [pairFlag({ source, target }), pairFlag({ source: target, target: source })];
  return `Give the source and target languages with --pair ${flags.join(" or --pair ")}.`;
}

export const endingsOf = (sides: readonly Side[]): string[] => [...new Set(sides.map((side) => side.ending))];

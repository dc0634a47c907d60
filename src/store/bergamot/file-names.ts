/** How Mozilla names a model's files: model.ende.intgemm.alphas.bin, vocab.ende.spm and so on, each perhaps gzipped. */
import type { Languages } from "../../languages/language.ts";
import type { StoredPrecision } from "../../model/load.ts";

export const METADATA_FILE = "metadata.json";

/** The files beside a model's own: what stands before the pair of languages in each name, and after it. */
const COMPANIONS = {
  vocab: ["vocab", "spm"],
  srcvocab: ["srcvocab", "spm"],
  trgvocab: ["trgvocab", "spm"],
  lex: ["lex.50.50", "s2t.bin"],
};

export type Companion = keyof typeof COMPANIONS;

const dotted = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(".");

/** `pair` is as in "ende". */
export const companionName = (kind: Companion, pair?: string): string =>
  dotted(COMPANIONS[kind][0], pair, COMPANIONS[kind][1]);

export const modelName = (pair: string | undefined, precision: StoredPrecision): string =>
  dotted("model", pair, precision === "int8" ? "intgemm" : precision, "alphas.bin");

const LONG_CODE = "[a-z]{2,3}(?:_[a-z]{4})?";
/** Two codes run together. If either has more than two letters, the other is English. */
const PAIR = new RegExp(
  `\\.(?!(?:base|tiny|best|fast|last)\\.)(?:([a-z]{2})-?([a-z]{2})|(en)-?(${LONG_CODE})|(${LONG_CODE})-?(en))\\.`,
  "i",
);

export function languagesIn(name: string): Languages | undefined {
  const [source, target] = PAIR.exec(name)?.slice(1).filter(Boolean) ?? [];
  return source ? { source: source.toLowerCase(), target: target.toLowerCase() } : undefined;
}

/** The pairs that a companion's name may have, the likeliest first. A shared vocabulary serves both directions. */
function pairsFor(kind: Companion, { source, target }: Languages): string[] {
  return [source + target, ...(kind === "vocab" ? [target + source] : [])];
}

/**
 * The names to try for one of a model's files, the likeliest first. They are those of `listed` that fit, or, where a
 * folder cannot be listed, those that Mozilla would give it.
 */
export function namesFor(kind: Companion, modelFile: string, listed?: readonly string[]): string[] {
  const languages = languagesIn(modelFile);
  const pairs = languages ? pairsFor(kind, languages) : [];
  if (!listed) {
    const names = (languages ? pairs : [""]).map((pair) => companionName(kind, pair));
    return names.map((name) => (/\.gz$/i.test(modelFile) ? `${name}.gz` : name));
  }
  const pattern = new RegExp(`^${kind}.*\\.${kind === "lex" ? "bin" : "spm"}(\\.gz)?$`, "i");
  const pairOf = (name: string): string => Object.values(languagesIn(name) ?? {}).join("");
  const ofKind = listed.filter((name) => pattern.test(name)).sort();
  // With no languages to go by, only a file that has no rival can be the model's.
  if (!languages) return new Set(ofKind.map(pairOf)).size === 1 ? ofKind : [];
  return [...pairs, ""].flatMap((pair) => ofKind.filter((name) => pairOf(name) === pair));
}

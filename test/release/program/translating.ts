import assert from "node:assert/strict";
import {
  type Alternative,
  type BleuOptions,
  type BleuScore,
  bleu,
  type ChrfOptions,
  type ChrfScore,
  type Comparison,
  chrf,
  type EvaluateOptions,
  evaluate,
  type Languages,
  type LoadOptions,
  pairedBootstrap,
  type References,
  type Scores,
  type SentenceAttention,
  type Tokenizer,
  type TranslateOptions,
  type Translation,
  Translator,
  type Warning,
} from "dragoman";
import { numbers, present, strings } from "./checks.ts";
import { DEVICE, READING, SOURCE, signal, TARGET } from "./inputs.ts";

const loading: LoadOptions = { ...DEVICE, signal };
const translator = await Translator.load("model", loading);
const languages: Languages | undefined = translator.languages;
assert.deepEqual([languages?.source, languages?.target], ["en", "de"]);
strings(translator.device);

const search = {
  ...({ beam: 8, alpha: 0.6, lengthPenalty: "paper", maxLength: 60, split: true, target: "de", signal } as const),
  ...{ doNotTranslate: ["Dragoman"], glossary: { pear: "Birne" } },
  onProgress: ({ done, total }: { done: number; total: number }): void => numbers(done, total),
};
const options: TranslateOptions = { ...search, format: "text", alternatives: 3, attention: true };
const one: Translation = await translator.translate(SOURCE, options);
assert.equal(one.text, TARGET);
const other: Alternative = one.alternatives[0];
const maps: SentenceAttention = present(one.attention)[0];
const weights: Float32Array[] = [maps.encoder[0][0], maps.decoder[0][0], maps.cross[0][0]];
numbers(one.score, other.score, ...weights.map(([first]) => first));
strings(other.text, ...maps.source, ...maps.target);

const many: Translation[] = await translator.translate([SOURCE], { maxLength: 2, lengthPenalty: "power" });
export const KINDS: Warning["kind"][] = ["split", "cut", "digits", "loop", "placed", "unknown", "untranslated"];
const warning: Warning = present(many[0].warnings.find(({ kind }) => kind === "cut"));
assert.equal(warning.line, 1);
strings(warning.message);
assert.equal((await translator.translate(`<p>${SOURCE}</p>`, { format: "html" })).text, `<p>${TARGET}</p>`);

const evaluating: EvaluateOptions = { ...search, ...READING, pair: "en-de", tokenize: "paper-de" };
const scores: Scores = await evaluate(translator, "pairs.tsv", evaluating);
assert.equal(scores.bleuStyle, "paper");
numbers(scores.bleu, scores.chrf);
strings(scores.signature, scores.chrfSignature);
await translator.dispose();

const bundled = await Translator.load();
assert.match((await bundled.translate("Where is the station?")).text, /Bahnhof/);
await bundled[Symbol.asyncDispose]();

const references: References = [[TARGET], [SOURCE]];
for (const tokenize of ["13a", "intl", "zh", "char", "none", "paper-de", "paper-fr"] satisfies Tokenizer[]) {
  const scoring: BleuOptions = { tokenize, lowercase: true };
  const score: BleuScore = bleu([TARGET], references, scoring);
  assert.equal(Math.round(score.score), 100);
  numbers(...score.precisions, score.brevityPenalty, score.hypothesisLength, score.referenceLength);
  strings(score.signature);
}
const characters: ChrfScore = chrf([TARGET], [TARGET], { lowercase: true } satisfies ChrfOptions);
assert.equal(characters.score, 100);
strings(characters.signature);
const comparison: Comparison = pairedBootstrap([TARGET], [SOURCE], [TARGET], { tokenize: "13a" });
for (const { system, baseline, pValue, signature } of [comparison.bleu, comparison.chrf]) {
  for (const { score, mean, margin } of [system, baseline]) numbers(score, mean, margin, pValue);
  strings(signature);
}

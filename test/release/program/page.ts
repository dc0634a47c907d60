/** Only type-checked. test/peers/browser.test.ts runs the browser's build. */
import {
  type Alternative,
  DragomanError,
  type Languages,
  type LoadOptions,
  type ModelFiles,
  type SentenceAttention,
  type TranslateOptions,
  type Translation,
  Translator,
  type Warning,
} from "dragoman/browser";
import { bundledModel } from "dragoman/browser/bundled";

const { signal } = new AbortController();
const onProgress = ({ done, total }: { done: number; total: number }): void => console.log(done / total);
const loading: LoadOptions = { precision: "int8", threads: 1, signal, onProgress, onNotice: (line: string) => line };
const files: ModelFiles = { ...bundledModel, "config.json": "config.json" };
const options: TranslateOptions = {
  ...({
    beam: 2,
    alpha: 0.6,
    lengthPenalty: "paper",
    alternatives: 1,
    maxLength: 9,
    split: true,
    format: "html",
  } as const),
  ...{ doNotTranslate: ["Dragoman"], glossary: { pear: "Birne" }, target: "de", attention: true, signal, onProgress },
};

for (const model of ["models/en-de/", new URL("models/en-de/", location.href), files]) {
  try {
    const translator: Translator = await Translator.load(model, loading);
    const about: [Languages | undefined, string] = [translator.languages, translator.device];
    const { text, score, alternatives, warnings, attention }: Translation = await translator.translate(
      "Hello.",
      options,
    );
    const many: Translation[] = await translator.translate(["Hello."]);
    const parts: [string, number, Alternative, Warning, SentenceAttention?] = [
      text,
      score,
      alternatives[0],
      warnings[0],
      attention?.[0],
    ];
    console.log(about, many, parts);
    await translator.dispose();
    await translator[Symbol.asyncDispose]();
  } catch (error) {
    if (error instanceof DragomanError) console.error(error.message);
  }
}

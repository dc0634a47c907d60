/** What a worker does with one text: the syntax that it is written in is read here, so that the pipeline knows none. */
import type { SearchStyle } from "../search/beam.ts";
import type { TextOptions } from "../text/options.ts";
import { translateText } from "../text/pipeline.ts";
import type { SentenceModel } from "../text/sentence-model.ts";
import type { RichTranslation } from "../text/translation.ts";
import type { Passage } from "./format.ts";
import { CHOICE } from "./icu/sign.ts";
import { translateWrapped } from "./wrapped.ts";

export async function translatePassage(
  input: string | Passage,
  options: TextOptions & SearchStyle,
  model: SentenceModel,
): Promise<RichTranslation> {
  if (typeof input === "string" && options.format === "html") {
    return (await import("./html/translate-html.ts")).translateHtml(input, options, model);
  }
  if (options.split !== false && mayBeMessage(input)) {
    return (await import("./icu/translate-icu.ts")).translateIcu(input, options, model);
  }
  if (typeof input === "string") return translateText(input, options, model);
  return translateWrapped(input.text, (text) => translateText(text, options, model));
}

function mayBeMessage(input: string | Passage): boolean {
  if (typeof input === "string") return CHOICE.test(input);
  return input.syntax !== undefined || input.text.some((part) => typeof part === "string" && CHOICE.test(part));
}

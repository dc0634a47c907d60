/** A teacher for `distill` that needs no model. */
import type { Translation } from "../../src/text/translation.ts";
import type { Translator } from "../../src/translate/translator.ts";

/** Words in small letters are turned round, and get an ending. Names and numbers are copied, as a real teacher would. */
export const backwards = (text: string): string =>
  text.replace(/\b[a-z]+/g, (word) => `${[...word].reverse().join("")}e`);

/** `answer` gives a sentence's translation, or what is to differ from a sound one. */
export function standInTeacher(
  answer: (source: string) => string | Partial<Translation>,
): Pick<Translator, "translate"> {
  const sound = { text: "", score: 0, confidence: 0.9, warnings: [], alternatives: [], sentences: [] };
  const translate = async (sources: readonly string[]): Promise<Translation[]> =>
    sources.map((source) => {
      const given = source && answer(source);
      return typeof given === "string" ? { ...sound, text: given } : { ...sound, ...given };
    });
  return { translate: translate as unknown as Translator["translate"] };
}

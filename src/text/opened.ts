import { type RichText, unsealed } from "./rich.ts";
import type { RichTranslation, Translation } from "./translation.ts";

/** The translation of a rich text with its codes unsealed, and every text in it as `write` spells that. */
export function opened(sealed: Translation, input: RichText, write: (text: RichText) => string): RichTranslation {
  const written = (text: string): string => write(unsealed(text, input));
  const open = <T extends { text: string }>(each: T): T & { parts: RichText } => {
    const parts = unsealed(each.text, input);
    return { ...each, parts, text: write(parts) };
  };
  let [taken, start] = [0, 0];
  const sentences = sealed.sentences.map((sentence) => {
    start += written(sealed.text.slice(taken, sentence.start)).length;
    taken = sentence.start;
    const alternatives = sentence.alternatives.map((each) => ({ ...each, text: written(each.text) }));
    return { ...sentence, start, text: written(sentence.text), alternatives };
  });
  return { ...open(sealed), sentences, alternatives: sealed.alternatives.map(open) };
}

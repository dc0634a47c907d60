/** A text's way through no model, or through two, as one translation. */
import type { Passage } from "../formats/format.ts";
import { writeRich } from "../text/rich.ts";
import type { Alternative, RichTranslation, TranslatedSentence, Translation } from "../text/translation.ts";

/** Without a `fault`, the text is in the target language already. */
export function unchanged(input: string | Passage, fault?: string): RichTranslation {
  return {
    ...(typeof input === "string" ? { text: input } : { text: writeRich(input.text), parts: input.text }),
    ...{ score: 0, confidence: fault ? 0 : 1, alternatives: [], sentences: [] },
    warnings: fault ? [{ kind: "untranslated", line: 1, message: fault }] : [],
  };
}

/** `second` is the translation of `first.text`. */
export function chained<Second extends Translation>(first: Translation, second: Second): Second {
  let [searched, next] = [0, 0];
  const sentences = second.sentences.map((sentence) => {
    // The second model may split the text between the languages elsewhere than the first did.
    const start = Math.max(searched, first.text.indexOf(sentence.source, searched));
    searched = start + sentence.source.length;
    while (next < first.sentences.length && endOf(first.sentences[next]) <= start) next++;
    let end = next;
    while (end < first.sentences.length && first.sentences[end].start < searched) end++;
    const origins = first.sentences.slice(next, end);
    return { ...after(origins, sentence), source: origins.map(({ source }) => source).join(" ") || sentence.source };
  });
  return { ...after([first], second), sentences };
}

const endOf = ({ start, text }: TranslatedSentence): number => start + text.length;

/** A translation is no surer than those that it was made from, and has their faults. */
function after<Last extends Translation | TranslatedSentence>(origins: readonly Alternative[], last: Last): Last {
  const inherit = <Each extends Alternative>(each: Each): Each => ({
    ...each,
    confidence: origins.reduce((least, { confidence }) => Math.min(least, confidence), each.confidence),
    warnings: [...origins, each].flatMap(({ warnings }) => warnings),
  });
  return { ...inherit(last), alternatives: last.alternatives.map(inherit) };
}

/** A text's way through no model, or through two, as one translation. */
import type { Alternative, TranslatedSentence, Translation } from "../text/translation.ts";

export function unchanged(text: string): Translation {
  return { text, score: 0, confidence: 1, warnings: [], alternatives: [], sentences: [] };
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

import type { Pair } from "../corpus/pair.ts";
import { DragomanError } from "../errors.ts";
import { TextFault } from "../text/fault.ts";
import { defaultTag, missingTag, splitTag } from "../translate/language-tag.ts";
import type { SentenceModel } from "../translate/sentence-model.ts";

/**
 * For a model with several target languages, what starts each source with a tag, as translating will. A source that
 * brings none gets that of `target`, or else that of the corpus's target language.
 */
export function tagging(
  model: Pick<SentenceModel, "name" | "languages" | "subwords">,
  target?: string,
): ((pair: Pair) => Pair) | undefined {
  const tags = model.subwords.source.languageTags ?? [];
  const usual = defaultTag(model, target);
  if (tags.length === 0) return undefined;
  return ([source, translation]) => {
    try {
      const { tag = usual, text } = splitTag(source, tags);
      if (tag === undefined) throw missingTag(tags);
      return [`${tag} ${text}`, translation];
    } catch (error) {
      if (!(error instanceof TextFault)) throw error;
      throw new DragomanError(`The source "${source.slice(0, 60)}" ${error.message} --target tags a whole corpus.`);
    }
  };
}

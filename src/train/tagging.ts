import type { Pair } from "../corpus/pair.ts";
import { DragomanError } from "../errors.ts";

const LEADING_TAG = /^>>[^<>\s]+<</;
const MOST_TAGS_LISTED = 20;

function tagFor(language: string, tags: readonly string[]): string | undefined {
  return tags.find((tag) => tag === language || tag === `>>${language}<<`);
}

/**
 * For a model with several target languages, what makes each source start with one of its `tags`. A source that has
 * none gets that of `target`, or else that of the corpus's target language.
 */
export function tagging(
  tags: readonly string[] = [],
  target?: string,
  corpusTarget?: string,
): ((pair: Pair) => Pair) | undefined {
  if (tags.length === 0) {
    if (target === undefined) return undefined;
    throw new DragomanError(
      "--target is for fine-tuning a model with several target languages. Leave it out, and use --pair.",
    );
  }
  const listed = tags.slice(0, MOST_TAGS_LISTED).join(" ") + (tags.length > MOST_TAGS_LISTED ? " ..." : "");
  const language = target ?? corpusTarget;
  const usual = language === undefined ? undefined : tagFor(language, tags);
  if (target !== undefined && !usual)
    throw new DragomanError(`The model has no target ${target}. Give --target one of ${listed}`);
  return ([source, translation]) => {
    const own = LEADING_TAG.exec(source)?.[0];
    if (own && tags.includes(own)) return [source, translation];
    if (!own && usual) return [`${usual} ${source}`, translation];
    throw new DragomanError(
      `The model has several target languages, and the source "${source.slice(0, 60)}" starts with none of their tags. ` +
        `${own ? "Start it with" : "Name the language with --target, or start each source with"} one of ${listed}`,
    );
  };
}

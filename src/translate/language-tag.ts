/** A model with several target languages is told which one to write by a tag, such as ">>fra<<", before each sentence. */

import { DragomanError } from "../errors.ts";
import { localeOf } from "../languages/language.ts";
import { TextFault } from "../text/fault.ts";
import type { SentenceModel } from "./sentence-model.ts";

const LEADING_TAG = /^(>>[\w-]{1,30}<<) ?/;

/** "fra", from ">>fra<<" or from itself. */
export const codeIn = (tag: string): string => tag.replace(/^>>|<<$/g, "");

function tagFor(language: string, tags: readonly string[]): string | undefined {
  const code = codeIn(language);
  const locale = localeOf(code)?.baseName;
  return (
    tags.find((tag) => tag.toLowerCase() === `>>${code.toLowerCase()}<<`) ??
    tags.find((tag) => locale !== undefined && localeOf(codeIn(tag))?.baseName === locale)
  );
}

function choices(tags: readonly string[]): string {
  const codes = tags.map(codeIn);
  return codes.slice(0, 30).join(", ") + (codes.length > 30 ? ` and ${codes.length - 30} more` : "");
}

/** The tag for texts that bring none. Refuses a `target` that the model cannot write. */
export function defaultTag(
  { name, languages, subwords }: Pick<SentenceModel, "name" | "languages" | "subwords">,
  target?: string,
): string | undefined {
  const tags = subwords.source.languageTags ?? [];
  if (target === undefined) return tags.length === 1 ? tags[0] : languages && tagFor(languages.target, tags);
  const tag = tagFor(target, tags);
  const own = languages?.target ?? target;
  if (tag !== undefined) return tag;
  if (tags.length === 0 && (localeOf(own)?.language ?? own) === (localeOf(target)?.language ?? target))
    return undefined;
  const known = tags.length > 0 ? `one of ${choices(tags)}` : own;
  throw new DragomanError(`${name} cannot translate into "${target}". Give ${known} as the target.`);
}

/** Takes the tag off the start of a text. To a model without tags it is ordinary text. */
export function splitTag(input: string, tags: readonly string[]): { tag?: string; text: string } {
  const match = tags.length > 0 ? LEADING_TAG.exec(input) : null;
  if (!match) return { text: input };
  const tag = tagFor(match[1], tags);
  if (tag === undefined)
    throw new TextFault(`starts with ${match[1]}, which the model lacks. It has ${choices(tags)}.`);
  return { tag, text: input.slice(match[0].length) };
}

export function missingTag(tags: readonly string[]): TextFault {
  return new TextFault(
    `has no target language, and the model writes several. Start it with a tag such as ${tags[0]}, ` +
      `or give one of these as the target: ${choices(tags)}.`,
  );
}

/** A text may choose its own target language, by starting with a tag such as ">>fra<<". */
import { codeIn } from "../../languages/language.ts";
import type { Direction, ModelLanguages } from "../../languages/model-languages.ts";
import { TextFault } from "../fault.ts";

/** The text without its tag, and the direction with it. */
export function obeyLeadingTag(
  input: string,
  languages: ModelLanguages,
  direction: Direction,
): { text: string; direction: Direction } {
  const { written, tag, text } = languages.splitTag(input);
  if (written === undefined) return { text, direction };
  if (tag === undefined) {
    throw new TextFault(`starts with ${written}, which the model lacks. It has ${languages.targetList}.`);
  }
  return { text, direction: { ...direction, target: codeIn(tag), tagBefore: tag } };
}

export function missingTag({ targetList }: ModelLanguages): TextFault {
  return new TextFault(
    `has no target language, and the model writes several. Give one of these with --target: ${targetList}.`,
  );
}

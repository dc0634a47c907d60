/** What users are told of a sentence. Each warning names its item. */
import type { Fault } from "./translation.ts";

const LONGEST_ITEM = 40;

const WORDINGS = {
  cut: ["cut", (item) => `The translation of ${item} reached the length limit and was cut.`],
  invented: ["digits", (item) => `The translation has the number ${item}, which is not in the text.`],
  unsure: ["doubtful", (item) => `The model is unsure of its translation of ${item}.`],
  loop: ["loop", (item) => `The model repeated itself in translating ${item}, and the repeats were taken out.`],
  missing: ["missing", (item) => `${item} is missing from the translation.`],
  short: ["missing", (item) => `The translation of ${item} is so short that a part may be missing.`],
  placed: ["placed", (item) => `${item} is missing from what the model wrote, so its place is a guess.`],
  long: ["split", (item) => `${item} is too long for the model, so it was translated in parts.`],
  shortened: ["split", (item) => `The model lost its way in ${item}, so it was translated in parts.`],
  marks: ["split", (item) => `${item} was translated in parts, to keep its tags or placeholders in order.`],
  misspelt: ["unknown", (item) => `The model wrote its unknown token, so check the spelling of ${item}.`],
  unspelt: ["unknown", (item) => `The model wrote its unknown token for ${item}, so a character or word is missing.`],
  noWords: ["untranslated", (item) => `The model gave no words for ${item}, so it was copied.`],
  copied: ["untranslated", (item) => `The model copied ${item} and did not translate it.`],
} as const satisfies Record<string, readonly [Fault["kind"], (item: string) => string]>;

/** A long item is named by its start. */
export function itemOf(text: string): string {
  const characters = [...text.slice(0, 3 * LONGEST_ITEM).replace(/[\s\p{Cc}]+/gu, " ")];
  return characters.length > LONGEST_ITEM
    ? `${characters.slice(0, LONGEST_ITEM).join("").trimEnd()}…`
    : characters.join("");
}

export function faultOf(name: keyof typeof WORDINGS, text: string): Fault {
  const [[kind, message], item] = [WORDINGS[name], itemOf(text)];
  return { kind, message: message(`"${item}"`), item };
}

export const doubt = (message: string, text: string): Fault => ({ kind: "doubtful", message, item: itemOf(text) });

/** For the words in which the model wrote its unknown token, and no letter is sure. An empty one was all unknown. */
export const lostLetters = (doubtful: readonly string[], sentence: string): Fault[] =>
  doubtful.map((word) => (word ? faultOf("misspelt", word) : faultOf("unspelt", sentence)));

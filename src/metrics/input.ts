import * as z from "zod/mini";
import { kindOf } from "../base/arguments.ts";
import { DragomanError } from "../base/errors.ts";
import { oneOf, trueOrFalse, validated } from "../base/validate.ts";
import { counted } from "../base/wording.ts";
import { TOKENIZERS } from "./tokenizers.ts";

/** One list of lines, or several such lists: one for each reference translation of the whole text. */
export type References = readonly string[] | readonly (readonly string[])[];

/** A hypothesis with its line from each reference. */
export interface Segment {
  readonly hypothesis: string;
  readonly references: readonly string[];
}

/** Lines up what a caller gave. There is at least one segment, and each has at least one reference. */
export function segmentsOf(hypotheses: readonly string[], references: References): Segment[] {
  checkLines(hypotheses, "hypotheses");
  const lists = referenceLists(references);
  for (const [i, list] of lists.entries()) {
    if (list.length === hypotheses.length) continue;
    const name = lists.length === 1 ? "the reference" : `reference ${i + 1}`;
    throw new DragomanError(
      `The hypotheses have ${counted(hypotheses.length, "line")} but ${name} has ${counted(list.length, "line")}. ` +
        "Every reference needs one line for each hypothesis, in the same order.",
    );
  }
  if (hypotheses.length === 0) {
    throw new DragomanError("There are no lines to score. Give at least one hypothesis and its reference.");
  }
  return hypotheses.map((hypothesis, line) => ({ hypothesis, references: lists.map((list) => list[line]) }));
}

/** chrF has no use for `tokenize`, but takes it so that one object serves every metric. */
const optionsSchema = z.strictObject({
  tokenize: z._default(oneOf(...TOKENIZERS), "13a"),
  lowercase: z._default(trueOrFalse, false),
});

export type MetricSettings = Readonly<z.infer<typeof optionsSchema>>;

/** A caller's options, checked and with their defaults. */
export const settingsOf = (options: unknown): MetricSettings => validated(optionsSchema, options, "Scoring options");

function referenceLists(references: unknown): (readonly string[])[] {
  if (Array.isArray(references) && Array.isArray(references[0])) {
    return Array.from(references, (list: unknown, i) => {
      checkLines(list, `references[${i}]`);
      return list;
    });
  }
  checkLines(references, "references");
  return [references];
}

export function checkLines(lines: unknown, name: string): asserts lines is readonly string[] {
  if (!Array.isArray(lines)) {
    throw new DragomanError(`${name} must be an array with one string for each line, not ${kindOf(lines)}.`);
  }
  const wrong = lines.findIndex((line: unknown) => typeof line !== "string");
  if (wrong >= 0) throw new DragomanError(`${name}[${wrong}] must be a string, not ${kindOf(lines[wrong])}.`);
}

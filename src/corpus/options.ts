import * as z from "zod/mini";
import { oneOf, trueOrFalse, wholeNumber } from "../base/validate.ts";
import type { Languages } from "../languages/language.ts";

export const FORMATS = ["parallel", "tsv", "csv", "jsonl", "tmx", "sgml", "po", "xliff"] as const;

/** What settles how a file is read, where the file itself leaves that open. */
export interface ReadingOptions {
  readonly format?: (typeof FORMATS)[number];
  /** Such as "windows-1251" or "shift_jis". A file that is plainly UTF-8, or has a byte-order mark, is not meant. */
  readonly encoding?: string;
  /** The source's and the target's column or JSON key, by name or by number from 1: "2,4" or "original,german". */
  readonly columns?: string;
  /** The character between the cells of a CSV file, or "tab". */
  readonly delimiter?: string;
}

export interface CorpusOptions extends ReadingOptions {
  readonly languages?: Languages;
  /** XLIFF's inline tags stay in the text, since a memory must put them back. */
  readonly keepsCodes?: boolean;
  /** A table's row of empty cells is a pair too, since results must line up with the rows. A blank line is none. */
  readonly keepsEmptyRows?: boolean;
  /** Hears of what was guessed about a file. */
  readonly onNotice?: (message: string) => void;
}

/** Which pairs are dropped. */
export interface CleaningOptions {
  /** The longest sentence. By default 2,000; 0 for no limit. */
  readonly maxCharacters?: number;
  /** How many times longer than the other one side may be. By default 3; 0 for no limit. */
  readonly maxRatio?: number;
  readonly keepDuplicates?: boolean;
  readonly keepEmpty?: boolean;
  /** Also drops copied, wrong-language, swapped and shifted pairs, by what it learns from the corpus. */
  readonly filter?: boolean;
}

const text = (pattern: RegExp, error: string): z.ZodMiniString =>
  z.string({ error }).check(z.regex(pattern, { error }));

export const readingOptionsSchema = z.strictObject({
  format: z.optional(oneOf(...FORMATS)),
  encoding: z.optional(text(/./, 'must be the name of an encoding, such as "windows-1251"')),
  columns: z.optional(text(/^\s*[^,\s][^,]*,\s*[^,\s][^,]*$/, 'must be two names or numbers, such as "2,4"')),
  delimiter: z.optional(text(/^([!#-/:-@[-`{-~ \t]|tab)$/, 'must be one punctuation mark, such as ";", or "tab"')),
});

const ratioRule = { error: "must be a number from 1 up, or 0 for no limit" };

/** The options for reading and for cleaning. */
export const corpusOptionsSchema = z.extend(readingOptionsSchema, {
  maxCharacters: z.optional(wholeNumber(0, 1e9)),
  maxRatio: z.optional(z.number(ratioRule).check(z.refine((ratio) => ratio === 0 || ratio >= 1, ratioRule))),
  keepDuplicates: z.optional(trueOrFalse),
  keepEmpty: z.optional(trueOrFalse),
  filter: z.optional(trueOrFalse),
});

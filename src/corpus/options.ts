import * as z from "zod";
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
}

const text = (pattern: RegExp, error: string): z.ZodString => z.string({ error }).regex(pattern, { error });

export const readingOptionsSchema = z.strictObject({
  format: oneOf(...FORMATS).optional(),
  encoding: text(/./, 'must be the name of an encoding, such as "windows-1251"').optional(),
  columns: text(/^\s*[^,\s][^,]*,\s*[^,\s][^,]*$/, 'must be two names or numbers, such as "2,4"').optional(),
  delimiter: text(/^([!#-/:-@[-`{-~ \t]|tab)$/, 'must be one punctuation mark, such as ";", or "tab"').optional(),
});

const ratioRule = { error: "must be a number from 1 up, or 0 for no limit" };

/** The options for reading and for cleaning. */
export const corpusOptionsSchema = readingOptionsSchema.extend({
  maxCharacters: wholeNumber(0, 1e9).optional(),
  maxRatio: z
    .number(ratioRule)
    .refine((ratio) => ratio === 0 || ratio >= 1, ratioRule)
    .optional(),
  keepDuplicates: trueOrFalse.optional(),
  keepEmpty: trueOrFalse.optional(),
});

import * as z from "zod/mini";
import { wholeNumber } from "../base/validate.ts";
import { languageOptions } from "../languages/options.ts";
import type { Glossary, TextOptions } from "../text/options.ts";
import type { LoadOptions } from "../translate/translator.ts";

export interface Limits {
  /** Characters in one text. */
  readonly charLimit: number;
  /** Texts in one request. */
  readonly batchLimit: number;
  /** Bytes in one request's body. */
  readonly bodyLimit: number;
  /** Bytes in one file. With 0, no files are translated. */
  readonly fileLimit: number;
  /** Requests that are being translated or wait for it. Any more get 429. */
  readonly queueLimit: number;
}

export const DEFAULTS = {
  ...{ host: "127.0.0.1", port: 5000 },
  ...{ charLimit: 100_000, batchLimit: 1000, bodyLimit: 1_000_000, fileLimit: 20_000_000, queueLimit: 256 },
} as const;

/** `signal` stops the loading of the models. No notice holds any text of a request. */
export interface ServeOptions extends LoadOptions, Partial<Limits>, Pick<TextOptions, "doNotTranslate"> {
  /** Where two translate in the same direction, the first is used. By default, the bundled model. */
  readonly models?: readonly string[];
  /** By default 127.0.0.1, which only this machine can reach. */
  readonly host?: string;
  /** By default 5000. With 0, the system picks a free one. */
  readonly port?: number;
  /** If there is one, translating, detecting and the metrics need it. */
  readonly apiKey?: string;
  /** The origins whose pages may read replies, such as "https://example.org", or "*" for all. By default, none. */
  readonly cors?: readonly string[];
  /** By default, each model's own. */
  readonly beam?: number;
  /** Patterns for placeholders that come through unchanged. Those of a request add to them. */
  readonly protect?: readonly (string | RegExp)[];
  /** Terms for the default direction, each with the translation that it must get. */
  readonly glossary?: Glossary;
  /** More terms. A file that names its languages serves every direction between them, and another the default one. */
  readonly glossaryFiles?: readonly string[];
  /** Of those files, such as "windows-1251". By default UTF-8, or else windows-1252. */
  readonly encoding?: string;
}

const name = z.string({ error: "must be a string that is not empty" }).check(z.minLength(1));

const ORIGIN_RULE = 'must be "*" or an origin with no path, such as "https://example.org"';
const origin = z.string({ error: ORIGIN_RULE }).check(z.regex(/^(\*|[a-z][a-z\d+.-]*:\/\/[^/\s*]+)$/));

const PATTERN_RULE = "must be a regular expression or a string";

const checkedElsewhere = z.optional(z.unknown());

export const serveOptionsSchema = z.strictObject({
  models: z.optional(z.array(name, { error: "must be a list of models" })),
  ...languageOptions,
  host: z._default(name, DEFAULTS.host),
  port: z._default(wholeNumber(0, 65_535), DEFAULTS.port),
  apiKey: z.optional(name),
  cors: z._default(z.array(origin, { error: "must be a list of origins" }), []),
  beam: z.optional(wholeNumber(1, 100)),
  charLimit: z._default(wholeNumber(1, 100_000_000), DEFAULTS.charLimit),
  batchLimit: z._default(wholeNumber(1, 1_000_000), DEFAULTS.batchLimit),
  bodyLimit: z._default(wholeNumber(1, 100_000_000), DEFAULTS.bodyLimit),
  fileLimit: z._default(wholeNumber(0, 400_000_000), DEFAULTS.fileLimit),
  glossaryFiles: z.optional(z.array(name, { error: "must be a list of paths" })),
  encoding: z.optional(name),
  ...{ glossary: checkedElsewhere, doNotTranslate: checkedElsewhere },
  protect: z.optional(
    z.array(z.union([z.string(), z.instanceof(RegExp)], PATTERN_RULE), { error: "must be a list of patterns" }),
  ),
  queueLimit: z._default(wholeNumber(1, 1_000_000), DEFAULTS.queueLimit),
  ...{ device: checkedElsewhere, precision: checkedElsewhere, threads: checkedElsewhere },
  ...{ shortlist: checkedElsewhere, signal: checkedElsewhere, onNotice: checkedElsewhere },
});

export type Settings = z.infer<typeof serveOptionsSchema>;

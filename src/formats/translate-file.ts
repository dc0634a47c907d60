/** A file's whole way to its translation: find its spans, translate them, splice them back. */
import { checkOptions, checkTexts, checkTranslator, wrongArgument } from "../base/arguments.ts";
import { DragomanError } from "../base/errors.ts";
import { standardCode } from "../languages/language.ts";
import { writeRich } from "../text/rich.ts";
import type { Warning } from "../text/translation.ts";
import { type Format, Malformed, type Span } from "./format.ts";
import { formatOf, loadFormat } from "./registry.ts";
import { type PassageTranslator, type SpanOptions, translateSpans } from "./translate-spans.ts";

export interface TranslateFileOptions extends SpanOptions {
  /** Such as "en.json". It tells the format, and messages call the file by it. */
  readonly name?: string;
  /** Such as "po". By default the one that the name and the contents tell. */
  readonly format?: string;
}

/** Where a string stands. In running text there are no keys. */
export interface Place {
  readonly key?: string;
  /** From 1, in the file or in its `member`. */
  readonly line: number;
  /** The file inside an archive. */
  readonly member?: string;
}

export interface FileWarning extends Place, Omit<Warning, "kind"> {
  readonly kind: Warning["kind"] | "unchanged";
}

export interface LeftOut extends Place {
  readonly source: string;
  /** Why it has no translation. */
  readonly message: string;
}

export interface TranslatedString extends Place {
  readonly source: string;
  readonly text: string;
  readonly confidence: number;
  readonly warnings: readonly FileWarning[];
}

export interface TranslatedFile {
  readonly bytes: Uint8Array;
  readonly format: string;
  /** In the file's order. */
  readonly strings: readonly TranslatedString[];
  readonly warnings: readonly FileWarning[];
  /** Strings whose placeholders could not be kept. A locale file lacks them, and running text has their source. */
  readonly leftOut: readonly LeftOut[];
}

export const placeOf = ({ key, line, member }: Span, { layout }: Format): Place => ({
  ...(layout !== "running" && { key }),
  line,
  ...(member !== undefined && { member }),
});

const quoted = (text: string): string => JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}...` : text);

/** `en.json, line 3, "nav.home"`. Nobody sees the lines inside an archive, so there the text tells the place. */
export function describePlace(
  name: string,
  { key, line, member, source }: Place & { readonly source?: string },
): string {
  if (member !== undefined && source !== undefined) return `${name}, at ${quoted(source.replace(/<[^<>]*>/g, ""))}`;
  return [name, member, `line ${line}`, key !== undefined && quoted(key)].filter(Boolean).join(", ");
}

/** Runs a format's function, and gives its complaint the file's name. */
export function naming<Result>(name: string, use: () => Result): Result {
  try {
    return use();
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    const { place, message } = error;
    const where = place ? `${describePlace(name, place)}, column ${place.column}: the file` : name;
    throw new DragomanError(`${where} ${message}`, { cause: error });
  }
}

/** A language as a file states it. Unlike its shortest code, this keeps what was spelt out: de-DE is not de. */
export function languageTag(given: string): string {
  try {
    if (/^([a-z]{2}[-_](?!xx).+|zh)$/i.test(given)) return Intl.getCanonicalLocales(given.replaceAll("_", "-"))[0];
  } catch {
    // It is a model's own spelling, or none.
  }
  return standardCode(given);
}

/** Tools fill a new entry with its source, and mark it as a draft. */
export function hasTranslation({ text, translation }: Span): boolean {
  const written = translation ? writeRich(translation.text) : "";
  return written !== "" && !(translation?.isDraft && written === writeRich(text));
}

/** Translates what a reader sees of a file, and keeps all else byte for byte. */
export async function translateFile(
  translator: PassageTranslator,
  file: Uint8Array | ArrayBuffer,
  given: TranslateFileOptions = {},
): Promise<TranslatedFile> {
  checkTranslator(translator, "translatePassages", "translateFile()");
  checkOptions(given, "File options");
  const { name: givenName, format: givenFormat, ...options } = given;
  checkTexts({ name: givenName, format: givenFormat, target: options.target }, "File options");
  const original = file instanceof ArrayBuffer ? new Uint8Array(file) : file;
  if (!ArrayBuffer.isView(original)) throw wrongArgument("translateFile() takes a file's bytes, as a Uint8Array", file);
  if ((givenName ?? givenFormat) === undefined) {
    throw new DragomanError(`translateFile() needs the file's name or its format, such as { name: "en.json" }.`);
  }
  const name = givenName ?? "The input";
  const formatName = givenFormat ?? formatOf(name, original);
  const format = await loadFormat(formatName);
  const wanted = options.target ?? translator.languages?.target;
  const target = wanted === undefined ? undefined : languageTag(wanted);
  if (target === undefined && format.layout === "bilingual") {
    throw new DragomanError(`${name} must say what language it is translated into. Name it, as in --target de.`);
  }

  const spans = naming(name, () => format.spans(original, target)).filter((span) => !hasTranslation(span));
  const outcomes = await translateSpans(translator, spans, options);
  const replacements = spans.map(({ key }, i) => ({ key, text: outcomes[i].text }));
  const language = options.source ?? translator.languages?.source;
  const bytes = naming(name, () => format.splice(original, replacements, target, language));

  const strings: TranslatedString[] = [];
  const leftOut: LeftOut[] = [];
  for (const [i, span] of spans.entries()) {
    const { text, fault = "", confidence, warnings: own } = outcomes[i];
    const [place, source] = [placeOf(span, format), writeRich(span.text)];
    const warnings = own.map((warning) => ({ ...warning, ...place }));
    if (text) strings.push({ ...place, source, text: writeRich(text), confidence, warnings });
    else leftOut.push({ ...place, source, message: fault });
  }
  const warnings = strings.flatMap((string) => string.warnings);
  if (strings.every(({ source, text }) => source === text)) {
    const cause = spans.length === 0 ? "Nothing was found that needs translating" : "No string got another text";
    warnings.push({ kind: "unchanged", line: 1, message: `${cause}, so the file's text is unchanged.` });
  }
  return { bytes, format: formatName, strings, warnings, leftOut };
}

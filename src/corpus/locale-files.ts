/** An app's own translations as a corpus: a file with both languages, as PO is, or a locale file for each. */
import { DragomanError } from "../base/errors.ts";
import { nameOf, type Source } from "../files/bytes.ts";
import { asUtf8, readWholeFile } from "../files/whole-file.ts";
import type { Format, Span } from "../formats/format.ts";
import { asRead } from "../formats/reading.ts";
import { formatOf, loadFormat } from "../formats/registry.ts";
import { languageTag, naming } from "../formats/translate-file.ts";
import { type Languages, mayBeSame } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import { type RichText, writeRich } from "../text/rich.ts";
import type { CorpusOptions } from "./options.ts";
import { normalPair, type Pair, type PairBatch } from "./pair.ts";
import { Unsettled, Untranslated } from "./unsettled.ts";

const PAIRS_IN_A_BATCH = 1000;
/** Platforms fill what nobody has translated with its source. A shorter string may well be the same in both. */
const THREE_WORDS = /\p{L}{2} \p{L}+ \p{L}{2}/u;

interface LocaleFile {
  readonly name: string;
  readonly format: Format;
  readonly stated: Partial<Languages>;
  spans(target?: string): Span[];
  written(text: RichText): string;
}

async function opened(source: Source, options: CorpusOptions, formatName?: string): Promise<LocaleFile> {
  const name = nameOf(source);
  const bytes = await asUtf8(name, await readWholeFile(source), options.encoding);
  const kind = formatName ?? formatOf(name, bytes);
  const format = await loadFormat(kind);
  if (format.layout === "running") {
    throw new DragomanError(`${name} has no named strings to pair. Give locale files, such as JSON, YAML or PO.`);
  }
  // As in TMX, these tags stand for another document's markup, which is nothing for a model to learn.
  const isKept = (part: RichText[number]): boolean =>
    kind !== "xliff" || options.keepsCodes === true || typeof part === "string";
  return {
    ...{ name, format, stated: naming(name, () => format.languages?.(bytes)) ?? {} },
    spans: (target) => naming(name, () => format.spans(bytes, target && languageTag(target))),
    written: (text) => writeRich(asRead(text).filter(isKept)),
  };
}

/** By key, what a file has in a language. A draft does not count. */
function finished(file: LocaleFile, spans: readonly Span[]): Map<string, string> {
  return new Map(
    spans.flatMap(({ key, text, translation }) => {
      const own = file.format.layout === "keyed" ? text : translation && !translation.isDraft && translation.text;
      return own ? [[key, file.written(own)]] : [];
    }),
  );
}

function* batchesOf(name: string, all: readonly Pair[], languages?: Languages): Generator<PairBatch> {
  const pairs = all.filter(([from, to]) => from !== "" && to !== "" && !(from === to && THREE_WORDS.test(from)));
  if (pairs.length === 0) {
    const direction = languages ? ` for ${pairFlag(languages)}` : "";
    throw new Untranslated(`${name} has no finished translation${direction}.`, "Give a file that has been translated.");
  }
  for (let at = 0; at < pairs.length; at += PAIRS_IN_A_BATCH) {
    yield { pairs: pairs.slice(at, at + PAIRS_IN_A_BATCH), languages };
  }
}

const fits = (stated: string | undefined, wanted: string): boolean => stated === undefined || mayBeSame(stated, wanted);

/** PO, XLIFF or Xcode's catalogue. The languages may ask for it to be turned round. */
export async function* readBilingual(
  source: Source,
  format: string,
  options: CorpusOptions,
): AsyncGenerator<PairBatch> {
  const file = await opened(source, options, format);
  const { name, stated } = file;
  const languages =
    options.languages ??
    (stated.target === undefined ? undefined : { source: stated.source ?? "en", target: stated.target });
  if (!languages && format === "xcstrings") {
    throw new Unsettled(`${name} may hold any number of languages.`, "Name two of them with --pair.");
  }
  const runs = (from: string, to: string): boolean => fits(stated.source, from) && fits(stated.target, to);
  const isTurned = languages !== undefined && !runs(languages.source, languages.target);
  if (isTurned && !runs(languages.target, languages.source)) {
    const own = [stated.source && `from ${stated.source}`, stated.target && `into ${stated.target}`];
    throw new Unsettled(
      `${name} translates ${own.filter(Boolean).join(" ")}, which does not fit ${pairFlag(languages)}.`,
      "Give a file of those languages.",
    );
  }
  const [from, to] = isTurned ? [languages.target, languages.source] : [languages?.source, languages?.target];
  if (stated.source === undefined && from !== undefined && !mayBeSame(from, "en")) {
    options.onNotice?.(`${name} does not name its source language, which is taken to be ${from}.`);
  }
  const spans = file.spans(to);
  const targets = finished(file, spans);
  const pairs = spans.map(({ key, text }): Pair => {
    const [own, translation] = normalPair(file.written(text), targets.get(key) ?? "");
    return isTurned ? [translation, own] : [own, translation];
  });
  yield* batchesOf(name, pairs, languages);
}

/** Strings with the same key are a pair. In two PO files, the source's has its text as a translation or as the msgid. */
export async function* readLocalePair(
  files: readonly string[],
  languages: Languages,
  options: CorpusOptions,
): AsyncGenerator<PairBatch> {
  const [source, target] = [await opened(files[0], options), await opened(files[1], options)];
  const isKeyed = source.format.layout === "keyed";
  // The plural forms that a keyed source lacks have no words of their own.
  const spans = source.spans(isKeyed ? languages.target : languages.source).filter(({ isDerived }) => !isDerived);
  const sources = finished(source, spans);
  const targets = finished(target, target.spans(isKeyed ? undefined : languages.target));
  const isOriginal = mayBeSame(source.stated.source ?? "en", languages.source);
  const pairs = spans.map(({ key, text }) =>
    normalPair(sources.get(key) ?? (isOriginal ? source.written(text) : ""), targets.get(key) ?? ""),
  );
  yield* batchesOf(target.name, pairs, languages);
}

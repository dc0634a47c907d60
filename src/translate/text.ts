/** From a text to its translation, through a model that knows only sentences. */

import { DragomanError } from "../errors.ts";
import { localeOf } from "../languages/language.ts";
import type { SearchStyle } from "../search/beam.ts";
import { TextFault } from "../text/fault.ts";
import { protect } from "../text/protect.ts";
import { Repertoire } from "../text/repertoire.ts";
import { sentencesOf } from "../text/sentences.ts";
import { Terms } from "../text/terms.ts";
import { Channel } from "./channel.ts";
import { translateDocument } from "./document.ts";
import { FAULTS } from "./faults.ts";
import { codeIn, defaultTag, missingTag, splitTag } from "./language-tag.ts";
import type { TextOptions } from "./options.ts";
import type { SentenceModel } from "./sentence-model.ts";
import { assemble, type Piece, type Translation } from "./translation.ts";

/** What follows from the options and the model alone. */
interface Setting {
  readonly model: SentenceModel;
  readonly tag?: string;
  readonly terms?: Terms;
  readonly source?: Intl.Locale;
  readonly target?: Intl.Locale;
}

/** The texts of one call share their options, so a large glossary is indexed once. */
const settings = new WeakMap<TextOptions, Setting>();

function settingOf(options: TextOptions, model: SentenceModel): Setting {
  const known = settings.get(options);
  if (known?.model === model) return known;
  const { split, format, doNotTranslate = [], glossary = {} } = options;
  const hasTerms = doNotTranslate.length + Object.keys(glossary).length > 0;
  if (split === false && (hasTerms || format === "html")) {
    throw new DragomanError(
      "Without splitting a text goes to the model as it stands, so HTML and terms cannot be used.",
    );
  }
  const tag = split === false && options.target === undefined ? undefined : defaultTag(model, options.target);
  const setting = {
    ...{ model, tag, terms: hasTerms ? new Terms(doNotTranslate, glossary) : undefined },
    ...{ source: localeOf(model.languages?.source), target: localeOf(tag ? codeIn(tag) : model.languages?.target) },
  };
  settings.set(options, setting);
  return setting;
}

/** The options have been checked, and the model's own search has filled their gaps. */
export async function translateText(
  input: string,
  options: TextOptions & SearchStyle,
  model: SentenceModel,
): Promise<Translation> {
  const setting = settingOf(options, model);
  const tags = model.subwords.source.languageTags ?? [];
  const { tag = setting.tag, text } = splitTag(input, tags);
  const channel = new Channel(model, options, tag);
  if (options.split === false) return assemble([await asItStands(text, channel)], options);

  const isHtml = options.format === "html";
  const read = isHtml ? (await import("../text/html.ts")).readHtml(text) : { text, marks: new Map() };
  const repertoire = Repertoire.of(model.subwords.source);
  const marked = protect(read, { repertoire, terms: setting.terms, writtenInLatin: setting.source?.script === "Latn" });
  const sentences = sentencesOf(marked, setting.source?.language);
  if (sentences.length > 0 && tags.length > 0 && tag === undefined) throw missingTag(tags);

  const languages = { source: setting.source?.language, target: setting.target?.language };
  return assemble(await translateDocument({ marked, isHtml, languages, channel }, sentences), options);
}

async function asItStands(text: string, channel: Channel): Promise<Piece> {
  const { subwords, maxPositions } = channel.model;
  const source = subwords.source.encode(text);
  if (source.length > channel.room) {
    const tokens = source.length + maxPositions - channel.room;
    throw new TextFault(`has ${tokens} tokens, and the model takes ${maxPositions}. Shorten it, or allow splitting.`);
  }
  const hypotheses = await channel.search(source);
  return {
    candidates: hypotheses.map(({ tokens, score }) => ({ text: subwords.target.decode(tokens), score })),
    warnings: hypotheses[0].cut ? [{ ...FAULTS.cut, line: 1 }] : [],
    attention: await channel.attention(source, hypotheses[0]),
  };
}

/** From a text to its translation, through a model that knows only sentences. */

import { DragomanError } from "../errors.ts";
import { type Frame, frameOf } from "../languages/frame.ts";
import { localeOf } from "../languages/language.ts";
import type { Direction } from "../languages/model-languages.ts";
import type { SearchStyle } from "../search/beam.ts";
import { TextFault } from "../text/fault.ts";
import { missingTag, obeyLeadingTag } from "../text/leading-tag.ts";
import { protect } from "../text/protect.ts";
import { Repertoire } from "../text/repertoire.ts";
import { sentencesOf } from "../text/sentences.ts";
import { Terms } from "../text/terms.ts";
import { Channel } from "./channel.ts";
import { translateDocument } from "./document.ts";
import { FAULTS, lostLetters } from "./faults.ts";
import type { TextOptions } from "./options.ts";
import type { SentenceModel } from "./sentence-model.ts";
import { assemble, type Piece, type Translation } from "./translation.ts";

/** What follows from the options and the model alone. */
interface Setting {
  readonly model: SentenceModel;
  readonly direction: Direction;
  readonly frame: Frame;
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
  const { name, languages, subwords } = model;
  const direction = split === false ? languages.chooseOnlyWanted(options) : languages.choose(options);
  // A model that takes a target's tag may yet find one in each text.
  if (split !== false && !direction.target && languages.targets.length > 1 && languages.steeredBy !== "target-tag") {
    throw new DragomanError(`${name} writes several languages. Give one with --target: ${languages.targetList}.`);
  }
  const setting = {
    ...{ model, direction, frame: frameOf(subwords, direction) },
    ...{ source: localeOf(direction.source), target: localeOf(direction.target) },
    terms: hasTerms ? new Terms(doNotTranslate, glossary) : undefined,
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
  const { text, direction } = obeyLeadingTag(input, model.languages, setting.direction);
  const frame = direction === setting.direction ? setting.frame : frameOf(model.subwords, direction);
  const channel = new Channel(model, options, direction, frame);
  if (options.split === false) {
    // Given a prefix alone, a model would make a sentence up.
    const isEmpty = direction.prefix !== undefined && text.trim() === "";
    return assemble(isEmpty ? [] : [await asItStands(text, channel)], options);
  }

  const isHtml = options.format === "html";
  const read = isHtml ? (await import("../text/html.ts")).readHtml(text) : { text, marks: new Map() };
  const repertoire = Repertoire.of(model.subwords.source);
  const marked = protect(read, { repertoire, terms: setting.terms, writtenInLatin: setting.source?.script === "Latn" });
  const sentences = sentencesOf(marked, setting.source?.language);
  if (sentences.length > 0 && model.languages.steeredBy === "target-tag" && !direction.tagBefore)
    throw missingTag(model.languages);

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
  const readings = hypotheses.map(({ tokens, score }) => ({ ...channel.read(tokens, text), score }));
  const faults = [...lostLetters(readings[0].doubtful), ...(hypotheses[0].cut ? [FAULTS.cut] : [])];
  return {
    candidates: readings,
    warnings: faults.map((fault) => ({ ...fault, line: 1 })),
    attention: await channel.attention(source, hypotheses[0]),
  };
}

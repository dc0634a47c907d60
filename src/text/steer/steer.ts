/** From a call's options to the direction, the search and the terms of each of its texts. */
import { DragomanError } from "../../base/errors.ts";
import { localeOf } from "../../languages/language.ts";
import type { Direction } from "../../languages/model-languages.ts";
import type { SearchStyle } from "../../search/beam.ts";
import type { TextOptions } from "../options.ts";
import { OwnPatterns } from "../protect/own-patterns.ts";
import { Terms } from "../protect/terms.ts";
import type { SentenceModel } from "../sentence-model.ts";
import { obeyLeadingTag } from "./leading-tag.ts";
import { SteeredModel } from "./steered-model.ts";

/** What follows from the options and the model alone. */
interface Setting {
  readonly direction: Direction;
  readonly steered: SteeredModel;
  readonly terms?: Terms;
  readonly patterns?: OwnPatterns;
  readonly source?: Intl.Locale;
  readonly target?: Intl.Locale;
}

/** The texts of one call share their options. */
const settings = new WeakMap<TextOptions, Setting>();

function settingOf(options: TextOptions & SearchStyle, model: SentenceModel): Setting {
  const known = settings.get(options);
  if (known?.steered.model === model) return known;
  const { split, format, doNotTranslate = [], glossary = {}, protect = [] } = options;
  const hasTerms = doNotTranslate.length + (glossary instanceof Map ? glossary.size : Object.keys(glossary).length) > 0;
  if (split === false && (hasTerms || protect.length > 0 || format === "html")) {
    throw new DragomanError(
      "Without splitting a text goes to the model as it stands, so HTML, terms and patterns cannot be used.",
    );
  }
  const { name, languages } = model;
  const direction = split === false ? languages.chooseOnlyWanted(options) : languages.choose(options);
  // A model that takes a target's tag may yet find one in each text.
  if (split !== false && !direction.target && languages.targets.length > 1 && languages.steeredBy !== "target-tag") {
    throw new DragomanError(`${name} writes several languages. Give one with --target: ${languages.targetList}.`);
  }
  const [source, target] = [localeOf(direction.source), localeOf(direction.target)];
  const setting = {
    ...{ direction, source, target, steered: new SteeredModel(model, options, direction) },
    patterns: protect.length > 0 ? new OwnPatterns(protect) : undefined,
    terms: hasTerms
      ? new Terms(doNotTranslate, glossary, { source: source?.language, target: target?.language })
      : undefined,
  };
  settings.set(options, setting);
  return setting;
}

/** The setting for one text, and that text without the tag that it may start with. */
export function steer(
  input: string,
  options: TextOptions & SearchStyle,
  model: SentenceModel,
): Omit<Setting, "direction"> & { readonly text: string } {
  const setting = settingOf(options, model);
  const { text, direction } = obeyLeadingTag(input, model.languages, setting.direction);
  const steered = direction === setting.direction ? setting.steered : new SteeredModel(model, options, direction);
  return { ...setting, text, steered };
}

/** Tells a model of its languages in training, as translating will. */

import { DragomanError } from "../../base/errors.ts";
import type { Pair } from "../../corpus/pair.ts";
import { type Frame, frameOf } from "../../languages/frame.ts";
import { codeIn, type Languages, mayBeSame, nameOf, sameCode } from "../../languages/language.ts";
import { ModelLanguages, statedLanguages } from "../../languages/model-languages.ts";
import { pairFlag } from "../../languages/pair.ts";
import type { Steering } from "../../languages/steering.ts";
import type { StoredModel } from "../../store/stored-model.ts";
import { TextFault } from "../../text/fault.ts";
import { missingTag, obeyLeadingTag } from "../../text/steer/leading-tag.ts";

type Model = Pick<StoredModel, "name" | "languages" | "steering" | "subwords">;

export interface Tagging {
  /** What the tuned model states. Its languages are its default direction. */
  readonly stated: Pick<Model, "languages" | "steering">;
  /** The same for every pair. */
  readonly frame: Frame;
  /** Starts each source with its target's tag, for a model whose corpus may mix targets. */
  readonly adapt?: (pair: Pair) => Pair;
}

/** For a new run. `target` overrides that of the text's languages. */
export function tagging(model: Model, ofText: Languages | undefined, target?: string): Tagging {
  const { name, subwords } = model;
  const { steeredBy } = new ModelLanguages(statedLanguages(model));
  if (steeredBy === "target-tag") return byTargetTag(model, ofText, target);
  if (!steeredBy) {
    new ModelLanguages(statedLanguages({ ...model, languages: ofText })).choose({ target });
    return { stated: { languages: ofText }, frame: frameOf(subwords) };
  }
  if (!ofText) throw new DragomanError(`${name} must be told the corpus's languages. Name them, as in --pair en-de.`);
  const languages = { source: ofText.source, target: target ?? ofText.target };
  const stated = { languages, steering: withPrefixFor(languages, model.steering) };
  const direction = new ModelLanguages(statedLanguages({ ...model, ...stated })).choose(languages);
  return { stated, frame: frameOf(subwords, direction) };
}

/** `model` is the run's own. */
export function resumedTagging(model: Model, ofText: Languages | undefined, target?: string): Tagging {
  const { name, languages, steering, subwords } = model;
  if (languages && steering && steering.by !== "target-tag") {
    if (target === undefined || mayBeSame(target, languages.target)) return tagging(model, languages);
    throw new DragomanError(`${name} holds a run for ${pairFlag(languages)}. Leave out --target, or train elsewhere.`);
  }
  const tags = steering ? undefined : subwords.source.languageTags;
  return tagging(model, ofText, (tags && tagOfOlderRun(target ?? ofText?.target, tags)) ?? target);
}

/** Runs that saved no steering matched by Intl alone, which takes "pt-BR" for "por". Their fingerprints hold that tag. */
function tagOfOlderRun(wanted: string | undefined, tags: readonly string[]): string | undefined {
  function inFull(code: string): string {
    try {
      return new Intl.Locale(codeIn(code).replaceAll("_", "-")).maximize().baseName;
    } catch {
      return code;
    }
  }
  if (wanted === undefined) return undefined;
  return tags.find((tag) => sameCode(tag, wanted)) ?? tags.find((tag) => inFull(tag) === inFull(wanted));
}

function withPrefixFor(languages: Languages, steering: Steering | undefined): Steering | undefined {
  if (steering?.by !== "prefix") return steering;
  const { source, target } = languages;
  if (steering.prefixes.some((own) => mayBeSame(own.source, source) && mayBeSame(own.target, target))) return steering;
  const text = `translate ${nameOf(source)} to ${nameOf(target)}: `;
  return { ...steering, prefixes: [...steering.prefixes, { source, target, text }] };
}

/** A source that brings no tag gets that of `target`, or else that of the text's target language. */
function byTargetTag(model: Model, ofText: Languages | undefined, target?: string): Tagging {
  const languages = new ModelLanguages(statedLanguages({ ...model, languages: ofText }));
  const usual = languages.choose({ target });
  // OPUS-MT's source may be a group of languages, all of which it goes on reading.
  const source = model.languages?.source ?? usual.source;
  const tuned = source && usual.target ? { source, target: usual.target } : (model.languages ?? ofText);
  return {
    stated: { languages: tuned, steering: { by: "target-tag" } },
    frame: frameOf(model.subwords),
    adapt([sentence, translation]) {
      try {
        const { text, direction } = obeyLeadingTag(sentence, languages, usual);
        if (direction.tagBefore === undefined) throw missingTag(languages);
        return [`${direction.tagBefore} ${text}`, translation];
      } catch (error) {
        if (!(error instanceof TextFault)) throw error;
        throw new DragomanError(`The source "${sentence.slice(0, 60)}" ${error.message} --target tags a whole corpus.`);
      }
    },
  };
}

/** Tells a model of its languages in training, as translating will. */

import { DragomanError } from "../../base/errors.ts";
import type { Pair } from "../../corpus/pair.ts";
import { type Frame, frameOf } from "../../languages/frame.ts";
import {
  bestMatch,
  codeIn,
  type Languages,
  mayBeSame,
  nameOf,
  sameCode,
  standardCode,
} from "../../languages/language.ts";
import { ModelLanguages, statedLanguages } from "../../languages/model-languages.ts";
import { pairFlag } from "../../languages/pair.ts";
import { listedDirections, type Steering } from "../../languages/steering.ts";
import type { StoredModel } from "../../store/stored-model.ts";
import { TextFault } from "../../text/fault.ts";
import { missingTag, obeyLeadingTag } from "../../text/steer/leading-tag.ts";

type Model = Pick<StoredModel, "name" | "languages" | "steering" | "subwords">;

export interface Tagging {
  /** What the tuned model states. Its languages are its default direction. */
  readonly stated: Pick<Model, "languages" | "steering">;
  /** For each direction. */
  readonly frames: readonly Frame[];
  /** Starts each source with its target's tag, for a model whose corpus may mix targets. */
  readonly adapt?: (pair: Pair) => Pair;
}

/** For a new run. `target` overrides that of the text's languages. */
export function tagging(model: Model, ofText: Languages | undefined, target?: string): Tagging {
  const { name, subwords } = model;
  const { steeredBy } = new ModelLanguages(statedLanguages(model));
  if (steeredBy === "target-tag" && !listedDirections(model.steering)) return byTargetTag(model, ofText, target);
  if (!steeredBy) {
    new ModelLanguages(statedLanguages({ ...model, languages: ofText })).choose({ target });
    return { stated: { languages: ofText }, frames: [frameOf(subwords)] };
  }
  if (!ofText) throw new DragomanError(`${name} must be told the corpus's languages. Name them, as in --pair en-de.`);
  return taggingAll(model, [{ source: ofText.source, target: target ?? ofText.target }]);
}

/** For a model that is told its languages, in these directions. The first becomes its default. */
export function taggingAll(model: Model, directions: readonly Languages[]): Tagging {
  if (!new ModelLanguages(statedLanguages(model)).steeredBy) {
    throw new DragomanError(
      `${model.name} has no tags to tell directions apart. Give one --pair, or train a new model without --from.`,
    );
  }
  const steering = directions.reduce(
    (known, each) => withDirection(each, { ...model, steering: known }),
    model.steering,
  );
  const stated = { languages: directions[0], steering };
  // OPUS-MT's tags serve whichever source it reads.
  const isToldSource = steering && (steering.by !== "target-tag" || steering.directions);
  const languages = new ModelLanguages(statedLanguages({ ...model, ...stated }));
  const frames = directions.map(({ source, target }) =>
    frameOf(model.subwords, languages.choose(isToldSource ? { source, target } : { target })),
  );
  return { stated, frames };
}

/** `model` is the run's own. */
export function resumedTagging(model: Model, ofText: Languages | undefined, target?: string): Tagging {
  const { name, languages, steering, subwords } = model;
  if (languages && steering && (steering.by !== "target-tag" || steering.directions)) {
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

/** The model's steering, with this direction among those that it lists. */
function withDirection({ source, target }: Languages, { name, steering, subwords }: Model): Steering | undefined {
  const directions = steering?.by === "prefix" ? steering.prefixes : listedDirections(steering);
  const isSame = (own: Languages): boolean =>
    steering?.by === "prefix"
      ? mayBeSame(own.source, source) && mayBeSame(own.target, target)
      : standardCode(own.source) === standardCode(source) && standardCode(own.target) === standardCode(target);
  if (!directions || directions.some(isSame)) return steering;
  if (steering?.by === "prefix") {
    const text = `translate ${nameOf(source)} to ${nameOf(target)}: `;
    return { ...steering, prefixes: [...steering.prefixes, { source, target, text }] };
  }
  const written = (subwords.source.languageTags ?? []).map(codeIn);
  const own = bestMatch(target, written);
  if (own !== undefined) return { by: "target-tag", directions: [...directions, { source, target: own }] };
  throw new DragomanError(
    `${name} has no tag for "${target}", only for ${written.join(", ")}. Train a new model without --from.`,
  );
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
    frames: [frameOf(model.subwords)],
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

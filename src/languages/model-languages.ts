/** Which directions a model translates in, and what it must be told for each. */
import { DragomanError } from "../base/errors.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import { languageCalled } from "./labels.ts";
import { bestMatch, codeIn, type Languages, matcher, mayBeSame, sameCode } from "./language.ts";
import { pairFlag } from "./pair.ts";
import { listedDirections, type Steering, tagFor } from "./steering.ts";

/** All that a model's files say of its languages, as plain data. */
export interface StatedLanguages {
  /** What messages call the model. */
  readonly name: string;
  /** Its one direction, or its default one. OPUS-MT may name a group, as "roa" or "de+nl". */
  readonly languages?: Languages;
  readonly steering?: Steering;
  readonly languageTags: readonly string[];
}

export function statedLanguages(
  model: Omit<StatedLanguages, "languageTags"> & { readonly subwords: SubwordPair },
): StatedLanguages {
  const { name, languages, steering, subwords } = model;
  return { name, languages, steering, languageTags: subwords.source.languageTags ?? [] };
}

/** Every source goes to every target. */
export interface Group {
  readonly sources: readonly string[];
  readonly targets: readonly string[];
}

/** One way to use a model. The languages are in the model's spelling, and absent where they are not known. */
export interface Direction extends Partial<Languages> {
  /** Words before the sentence. */
  readonly prefix?: string;
  /** The tag before the sentence, or after its end token. */
  readonly tagBefore?: string;
  readonly tagAfter?: string;
  /** The tag that the decoder must write first. */
  readonly forcedTag?: string;
}

const DEFAULT_SOURCE = "en";

const LEADING_TAG = /^(>>[\w-]{1,30}<<|<2[\w-]{2,30}>) ?/;

const listed = (tags: readonly string[]): string => [...new Set(tags)].map(codeIn).join(", ");
const choiceOf = (tags: readonly string[]): string => (new Set(tags).size > 1 ? "one of " : "") + listed(tags);

export class ModelLanguages {
  /** Undefined for a model that is told nothing. */
  readonly steeredBy?: Steering["by"];
  /** Empty if it names no languages. */
  readonly groups: readonly Group[];
  private readonly findTag: (wanted: string) => string | undefined;

  constructor(private readonly stated: StatedLanguages) {
    const { steering, languageTags } = stated;
    this.steeredBy = steering?.by ?? (languageTags.length > 0 ? "target-tag" : undefined);
    this.findTag = matcher(languageTags);
    this.groups = groupsOf(stated);
  }

  /**
   * Refuses a language that the model lacks. The target stays open if the model writes several and has no default, and
   * then the model is told nothing of it.
   */
  choose(wanted: Partial<Languages>): Direction {
    const { steering } = this.stated;
    if (steering?.by === "prefix") return this.byPrefix(wanted, steering.prefixes);
    if (steering?.by === "language-tokens") return this.byTokens(wanted, steering.sourceTagLast);
    const directions = listedDirections(steering)?.map((each) => ({ ...each, text: tagFor(each.target) }));
    if (directions) {
      const { prefix: tagBefore, ...languages } = this.byPrefix(wanted, directions);
      return { ...languages, tagBefore };
    }
    const source = this.ownSource(wanted.source);
    if (!this.steeredBy) return { source, target: this.ownTarget(wanted.target) };
    const tag = this.targetTag(wanted.target);
    return { source, target: tag ? codeIn(tag) : undefined, tagBefore: tag };
  }

  /** For a text that goes to the model as it stands: nothing is added but for a language that was asked for. */
  chooseOnlyWanted(wanted: Partial<Languages>): Direction {
    const direction = this.choose(wanted);
    if (wanted.target !== undefined) return direction;
    const { source, tagBefore, tagAfter } = direction;
    const tagsSource = this.steeredBy === "language-tokens" && wanted.source !== undefined;
    return tagsSource ? { source, tagBefore, tagAfter } : { source };
  }

  /** Takes a target's tag off the start of a text. To a model that has no such tags it is ordinary text. */
  splitTag(input: string): { written?: string; tag?: string; text: string } {
    const match = this.steeredBy === "target-tag" ? LEADING_TAG.exec(input) : null;
    if (!match || match[1][0] !== this.stated.languageTags[0]?.[0]) return { text: input };
    return { written: match[1], tag: this.findTag(match[1]), text: input.slice(match[0].length) };
  }

  /** For messages: "fra, spa". */
  get targetList(): string {
    return listed(this.steeredBy === "target-tag" ? languagesAmong(this.stated.languageTags) : this.targets);
  }

  get targets(): string[] {
    return [...new Set(this.groups.flatMap(({ targets }) => targets))];
  }

  private lacks(side: keyof Languages, language: string, offered: readonly string[]): DragomanError {
    const way = side === "source" ? "from" : "into";
    const remedy = `Give ${choiceOf(offered)} as the ${side}.`;
    return new DragomanError(`${this.stated.name} cannot translate ${way} "${language}". ${remedy}`);
  }

  /** The members of a group such as "roa" are not listed anywhere, so any source may be one. */
  private ownSource(wanted: string | undefined): string | undefined {
    const { languages, languageTags } = this.stated;
    if (readsAnyLanguage(languageTags)) return wanted ?? languages?.source ?? DEFAULT_SOURCE;
    if (wanted === undefined || !languages) return wanted ?? languages?.source;
    const own = languages.source.split("+");
    if (own.some((code) => mayBeSame(code, wanted) || code === "mul" || !languageCalled(code))) return wanted;
    throw this.lacks("source", wanted, own);
  }

  private ownTarget(wanted: string | undefined): string | undefined {
    const own = this.stated.languages?.target;
    if (wanted === undefined || own === undefined || mayBeSame(own, wanted)) return own ?? wanted;
    throw this.lacks("target", wanted, [own]);
  }

  private targetTag(wanted: string | undefined): string | undefined {
    const { languages, languageTags } = this.stated;
    if (wanted === undefined) {
      return languageTags.length === 1 ? languageTags[0] : languages && this.findTag(languages.target);
    }
    const tag = this.findTag(wanted);
    if (tag === undefined) throw this.lacks("target", wanted, languagesAmong(languageTags));
    return tag;
  }

  /** The default direction's source goes with its own target, and English with any other. */
  private defaultSource(target: string | undefined): string {
    const { languages } = this.stated;
    return languages && (target === undefined || mayBeSame(target, languages.target))
      ? languages.source
      : DEFAULT_SOURCE;
  }

  private byTokens(wanted: Partial<Languages>, sourceTagLast = false): Direction {
    const { name, languageTags } = this.stated;
    const forcedTag = this.targetTag(wanted.target);
    const source = wanted.source ?? this.defaultSource(wanted.target);
    const tag = this.findTag(source);
    if (tag === undefined) throw this.lacks("source", source, languageTags);
    if (tag === forcedTag && wanted.source === undefined) {
      throw new DragomanError(`${name} reads many languages. Name the text's own with --source.`);
    }
    const place = sourceTagLast ? { tagAfter: tag } : { tagBefore: tag };
    return { source: codeIn(tag), target: forcedTag && codeIn(forcedTag), forcedTag, ...place };
  }

  private byPrefix(wanted: Partial<Languages>, prefixes: readonly (Languages & { text: string })[]): Direction {
    const { name, languages } = this.stated;
    const narrowed = (side: keyof Languages, language: string, among = prefixes): typeof prefixes => {
      const best = bestMatch(
        language,
        among.map((prefix) => prefix[side]),
      );
      return among.filter((prefix) => best !== undefined && sameCode(prefix[side], best));
    };
    const read = wanted.source === undefined ? prefixes : narrowed("source", wanted.source);
    const usual = languages && narrowed("target", languages.target, read).length > 0 ? languages.target : undefined;
    const target = wanted.target ?? usual ?? (read.length === 1 ? read[0].target : undefined);
    const found = target === undefined ? read : narrowed("target", target, read);
    if (found.length === 0 && (wanted.source ?? wanted.target) !== undefined) {
      const asked = [wanted.source && `from "${wanted.source}"`, wanted.target && `into "${wanted.target}"`];
      const known = prefixes.length > 0 ? `translates ${prefixes.map(pairFlag).join(", ")}` : "names no languages";
      throw new DragomanError(
        `${name} cannot translate ${asked.filter(Boolean).join(" ")}. It ${known}. ` +
          "Name another model, or teach this one with `dragoman train --from`.",
      );
    }
    if (target === undefined) return { source: wanted.source ?? DEFAULT_SOURCE };
    const chosen = narrowed("source", this.defaultSource(target), found).at(0) ?? found[0];
    return { source: chosen.source, target: chosen.target, prefix: chosen.text };
  }
}

/** MADLAD is told only the target, and reads all the languages that it writes. */
const readsAnyLanguage = (tags: readonly string[]): boolean => tags[0]?.startsWith("<2");

/** MADLAD also has tags for tasks, such as "<2back_translated>". */
const languagesAmong = (tags: readonly string[]): readonly string[] =>
  readsAnyLanguage(tags) ? tags.filter((tag) => /^[a-z]{2,3}([-_]|$)/i.test(codeIn(tag))) : tags;

function groupsOf({ languages, steering, languageTags }: StatedLanguages): Group[] {
  const directions = steering?.by === "prefix" ? steering.prefixes : listedDirections(steering);
  if (directions) return directions.map(({ source, target }) => ({ sources: [source], targets: [target] }));
  const tags = languagesAmong(languageTags);
  if (steering?.by === "language-tokens" || readsAnyLanguage(tags)) return [{ sources: tags, targets: tags }];
  if (!languages) return [];
  return [{ sources: languages.source.split("+"), targets: tags.length > 0 ? tags : [languages.target] }];
}

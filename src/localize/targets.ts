/** The languages of a run, and where each source's translation goes. */
import { join, posix, resolve, sep } from "node:path";
import { DragomanError } from "../base/errors.ts";
import { languageTag } from "../formats/translate-file.ts";
import { localeOf, sameCode } from "../languages/language.ts";
import type { LocalizeOptions } from "./options.ts";
import type { SourceFile } from "./sources.ts";

export interface TargetLanguage {
  /** As it stands in paths. */
  readonly spelling: string;
  /** BCP 47. */
  readonly tag: string;
}

export interface Target {
  readonly source: SourceFile;
  readonly language: TargetLanguage;
  readonly output: string;
}

const FIELD = /\{(\w*)\}/g;
const FIELDS = ["lang", "path", "dir", "name", "ext"];

/** Android's folders have "pt-rBR" and "b+sr+Latn", and gettext's "sr@latin". */
const plainSpelling = (spelling: string): string =>
  spelling
    .replace(/^b\+/, "")
    .replaceAll("+", "-")
    .replace(/-r(?=[A-Z]{2}$)/, "-")
    .replace(/@latin$/, "-Latn");

export function targetLanguages(given: string | readonly string[], source: string): TargetLanguage[] {
  const spellings = new Set([given].flat().flatMap((each) => each.split(",").map((spelling) => spelling.trim())));
  spellings.delete("");
  if (spellings.size === 0) throw new DragomanError("No language was named. Give some, as in --target de,fr.");
  const byTag = new Map<string, string>();
  return Array.from(spellings, (spelling) => {
    if (!/^[\w@+-]+$/.test(spelling) || !localeOf(plainSpelling(spelling))) {
      throw new DragomanError(
        `"${spelling}" is not a language. Give codes with commas between them, as in --target de,pt-BR.`,
      );
    }
    const tag = languageTag(plainSpelling(spelling));
    if (sameCode(tag, languageTag(source))) {
      throw new DragomanError(
        `${spelling} is the sources' own language. Take it out of --target, or name theirs with --source.`,
      );
    }
    const twin = byTag.get(tag);
    // Some disks take pt-BR.json and pt-br.json for one file.
    if (twin?.toLowerCase() === spelling.toLowerCase()) {
      throw new DragomanError(`${twin} and ${spelling} are one language. Take one out of --target.`);
    }
    byTag.set(tag, spelling);
    return { spelling, tag };
  });
}

/** An Xcode catalogue holds all its languages, so it is its own output. */
export const isFilledInPlace = ({ source, output }: Target): boolean =>
  /\.xcstrings$/i.test(output) && resolve(source.name) === resolve(output);

function outputOf(template: string, { path }: SourceFile, lang: string, sourceLanguage: string): string {
  const { dir, name, ext } = posix.parse(path);
  // "devise.en.yml" and "app_en.arb" are named "devise" and "app".
  const isLabelled = /[._-]/.test(name.at(-sourceLanguage.length - 1) ?? "") && name.endsWith(sourceLanguage);
  const stem = isLabelled ? name.slice(0, -sourceLanguage.length - 1) : name;
  const fields: Record<string, string> = { lang, path, dir: dir || ".", name: stem, ext: ext.slice(1) };
  return join(template.replace(FIELD, (_, field) => fields[field]));
}

const languagePartOf = (spelling: string): string => spelling.split(/[-_]/)[0];

/** Most words of three letters are some language's code, as "run" and "cat" are, but few projects spell theirs so. */
function looksLikeLanguage(word: string, named: readonly string[]): boolean {
  const part = languagePartOf(word);
  const hasName = new Intl.DisplayNames("en", { type: "language", fallback: "none" }).of(part) !== undefined;
  const isUsual = part.length === 2 || Intl.PluralRules.supportedLocalesOf(part)[0] === part;
  return hasName && (isUsual || named.some((spelling) => languagePartOf(spelling).length === 3));
}

/** Translations may lie in a source's folder, also those of languages that this run leaves alone. */
function withoutTranslations(
  sources: readonly SourceFile[],
  outputFor: (source: SourceFile, lang: string) => string,
  languages: readonly TargetLanguage[],
  onNotice?: (notice: string) => void,
): SourceFile[] {
  const places = new Map(sources.map((source) => [source, resolve(source.name)]));
  const present = new Set(places.values());
  const words = new Set(
    sources.flatMap(({ path }) => path.match(/(?<![a-z])[a-z]{2,3}(?:[-_]r?[A-Z][A-Za-z]{1,3})?(?![a-z])/g) ?? []),
  );
  const named = languages.map(({ spelling }) => spelling);
  const guessed = [...words].filter(
    (word) =>
      !named.includes(word) &&
      looksLikeLanguage(word, named) &&
      sources.some((source) => {
        const output = resolve(outputFor(source, word));
        return output !== places.get(source) && present.has(output);
      }),
  );
  if (guessed.length > 0) onNotice?.(`Passed over what seem to be translations into ${guessed.join(", ")}.`);
  const spellings = [...named, ...guessed];
  const outputs = new Set<string>();
  for (const source of sources) {
    for (const spelling of spellings) {
      const output = resolve(outputFor(source, spelling));
      if (output !== places.get(source)) outputs.add(output);
    }
  }
  // A language's own folder may also hold pages whose sources are gone.
  const probe = { name: "", path: "\0.\0" };
  const folders = spellings.flatMap((spelling) => {
    const [own, any] = [spelling, "\0"].map((lang) => resolve(outputFor(probe, lang)));
    const [start] = own.split("\0");
    // Without {lang}, the folder that --out names is the language's.
    return (own === any || start !== any.split("\0")[0]) && start.endsWith(sep) ? start : [];
  });
  return sources.filter((source) => {
    const place = places.get(source) as string;
    const isInside = (start: string): boolean =>
      place.startsWith(start) && !(resolve(source.folder ?? "") + sep).startsWith(start);
    return !source.folder || !(outputs.has(place) || folders.some(isInside));
  });
}

/** Language by language. */
export function targetsOf(
  found: readonly SourceFile[],
  languages: readonly TargetLanguage[],
  { out, source: sourceLanguage = "en", onNotice }: Pick<LocalizeOptions, "out" | "source" | "onNotice">,
): Target[] {
  const unknown = Array.from(out?.matchAll(FIELD) ?? []).find(([, field]) => !FIELDS.includes(field));
  if (unknown) throw new DragomanError(`--out has ${unknown[0]}, but takes only {${FIELDS.join("}, {")}}.`);
  const outputFor = (source: SourceFile, lang: string): string => {
    if (out !== undefined) return outputOf(out, source, lang, sourceLanguage);
    if (/\.xcstrings$/i.test(source.name)) return source.name;
    throw new DragomanError(`Say where the translations of ${source.name} go, as in --out 'locales/{lang}/{path}'.`);
  };
  const sources = out === undefined ? found : withoutTranslations(found, outputFor, languages, onNotice);
  const targets = languages.flatMap((language) =>
    sources.map((source) => ({ source, language, output: outputFor(source, language.spelling) })),
  );

  const taken = new Map<string, Target>();
  for (const target of targets.filter((each) => !isFilledInPlace(each))) {
    const other = taken.get(resolve(target.output));
    taken.set(resolve(target.output), target);
    if (!other) continue;
    const [both, field] =
      other.source === target.source
        ? [`${other.language.spelling} and ${target.language.spelling}`, "{lang}"]
        : [`${other.source.name} and ${target.source.name}`, "{path}"];
    const remedy = out?.includes(field)
      ? "Give the folder that holds both, or run once for each"
      : `Put ${field} into --out`;
    throw new DragomanError(`${both} would both be written to ${target.output}. ${remedy}.`);
  }
  return targets;
}

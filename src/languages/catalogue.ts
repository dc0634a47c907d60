/** The published models that Dragoman knows of, and which of them to try for two languages. */
import { bestMatch, type Languages } from "./language.ts";
import { M2M100_LANGUAGES, MBART50_LANGUAGES, NLLB_LANGUAGES } from "./language-lists.ts";
import { INTO_ENGLISH_ONLY, OTHER_MODELS, PLAIN_PAIRS, UNDER_CC_BY } from "./opus-mt.ts";

export interface PublishedModel {
  /** On the Hugging Face Hub. */
  readonly name: string;
  /** Absent where the model takes too many to list. */
  readonly sources?: readonly string[];
  readonly targets?: readonly string[];
  /** About what its weights take to download. */
  readonly bytes: number;
  /** Absent where none is known. */
  readonly licence?: string;
  /** Whether `auto` may pick it. */
  readonly isAutomatic: boolean;
}

const [MB, GB] = [1e6, 1e9];
export const OPUS_MT = "Helsinki-NLP/opus-mt-";

const codesIn = (text: string): string[] => text.trim().split(/\s+/);

function opusModel(ending: string, sources: string, targets: string): PublishedModel {
  // OPUS-MT's Chinese is in both scripts.
  const [from, to] = [sources, targets].map((codes) => codesIn(codes.replace("zh", "zh-Hans zh-Hant")));
  const licence = ending.startsWith("tc-") || UNDER_CC_BY.includes(ending) ? "CC-BY-4.0" : "Apache-2.0";
  const bytes = (ending.startsWith("tc-big") ? 500 : 300) * MB;
  return { name: OPUS_MT + ending, sources: from, targets: to, bytes, licence, isAutomatic: true };
}

const plainPairs = (source: string, targets: string): PublishedModel[] =>
  codesIn(targets).map((target) => opusModel(`${source}-${target}`, source, target));

const among = (languages: readonly string[]) => ({ sources: languages, targets: languages });

const T5 = { sources: ["en"], targets: ["de", "fr", "ro"], licence: "Apache-2.0", isAutomatic: false };
const M2M100 = { ...among(M2M100_LANGUAGES.m2m100), licence: "MIT", isAutomatic: false };
const NLLB = { ...among(NLLB_LANGUAGES), licence: "CC-BY-NC-4.0", isAutomatic: false };

/** In the order in which `auto` tries them. */
export const CATALOGUE: readonly PublishedModel[] = [
  ...Object.entries(PLAIN_PAIRS).flatMap(([source, targets]) => plainPairs(source, targets)),
  ...codesIn(INTO_ENGLISH_ONLY).flatMap((source) => plainPairs(source, "en")),
  ...OTHER_MODELS.map((row) => opusModel(...row)),
  // t5-base gains about 2 BLEU for nearly four times the download and three times the time: that is the user's choice.
  { ...T5, name: "google-t5/t5-small", bytes: 242 * MB, isAutomatic: true },
  { ...M2M100, name: "facebook/m2m100_418M", bytes: 1.9 * GB, isAutomatic: true },
  { ...T5, name: "google-t5/t5-base", bytes: 892 * MB },
  { ...T5, name: "google-t5/t5-large", bytes: 3 * GB },
  { ...T5, name: "google/flan-t5-small", bytes: 308 * MB },
  { ...T5, name: "google/flan-t5-base", bytes: 990 * MB },
  { ...M2M100, name: "facebook/m2m100_1.2B", bytes: 5 * GB },
  { ...NLLB, name: "facebook/nllb-200-distilled-600M", bytes: 2.5 * GB },
  { ...NLLB, name: "facebook/nllb-200-distilled-1.3B", bytes: 5.5 * GB },
  { ...NLLB, name: "facebook/nllb-200-1.3B", bytes: 5.5 * GB },
  {
    ...among(MBART50_LANGUAGES),
    name: "facebook/mbart-large-50-many-to-many-mmt",
    bytes: 2.4 * GB,
    isAutomatic: false,
  },
  { name: "google/madlad400-3b-mt", bytes: 12 * GB, licence: "Apache-2.0", isAutomatic: false },
];

/** Whether a list of languages has this one. Hundreds of models share a few lists, so the answers are kept. */
function offering(wanted: string | undefined): (offered?: readonly string[]) => boolean {
  const answers = new Map<string, boolean>();
  return (offered) => {
    if (wanted === undefined || offered === undefined) return true;
    const answer = answers.get(offered.join()) ?? bestMatch(wanted, offered) !== undefined;
    answers.set(offered.join(), answer);
    return answer;
  };
}

/** Those of `models` that have these languages, or may have them. */
export function covering<Model extends Pick<PublishedModel, "sources" | "targets">>(
  models: readonly Model[],
  { source, target }: Partial<Languages>,
): Model[] {
  const [hasSource, hasTarget] = [offering(source), offering(target)];
  return models.filter(({ sources, targets }) => hasSource(sources) && hasTarget(targets));
}

export const BUNDLED_LANGUAGES = { sources: ["en"], targets: ["de"] };

export const licenceOf = (name: string): string | undefined =>
  CATALOGUE.find((model) => model.name.toLowerCase() === name.toLowerCase())?.licence;

const OWNERS: readonly (readonly [RegExp, string])[] = [
  [/^t5-(small|base|large|3b|11b)$/i, "google-t5"],
  [/^(flan-t5|mt5|madlad400)-[\w.-]+$/i, "google"],
  [/^opus-(mt|tatoeba)-[\w.-]+$/i, "Helsinki-NLP"],
  [/^(m2m100_|nllb-200-|m?bart-(base|large))[\w.-]*$/i, "facebook"],
];

/** "google-t5/t5-small" for "t5-small". */
export function fullName(shortName: string): string | undefined {
  const owner = OWNERS.find(([pattern]) => pattern.test(shortName))?.[1];
  return owner && `${owner}/${shortName}`;
}

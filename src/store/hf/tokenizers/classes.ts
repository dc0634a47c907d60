/** transformers' tokenizer classes, one for each family of subwords. */
import { DragomanError } from "../../../base/errors.ts";
import { M2M100_LANGUAGES, MBART50_LANGUAGES, NLLB_LANGUAGES } from "../../../languages/language-lists.ts";
import type { FamilyName } from "../../../subwords/description.ts";
import type { TokenizerSettings } from "./settings.ts";

export interface TokenizerClass {
  /** Without "Fast". The first is the one that is written. */
  readonly names: readonly string[];
  /** The `model_type`s that have this tokenizer unless they name another. */
  readonly usualFor: readonly string[];
  /** The family of models that it belongs to. */
  readonly modelType: string;
  /** What tokenizer.json holds in place of the vocabulary files. M2M100 never has that file. */
  readonly json?: "Unigram" | "BPE" | "ByteLevel";
  /** Whether SentencePiece's ids are moved up by one, for fairseq's "<pad>". */
  readonly shifted?: boolean;
  /** The special tokens that follow the pieces, where the folder does not give their ids. */
  following(settings: TokenizerSettings): readonly string[];
  /** The settings from which `following` gives these tokens again. */
  settingsFor?(tokens: readonly string[]): TokenizerSettings;
  /** How language tags are used, if there are any. */
  readonly tags?: "target-tag" | "language-tokens";
}

export const CLASSES: Readonly<Record<FamilyName, TokenizerClass>> = {
  t5: {
    names: ["T5Tokenizer", "MT5Tokenizer"],
    usualFor: ["t5", "mt5", "umt5"],
    modelType: "t5",
    json: "Unigram",
    following: ({ extra_ids }) => Array.from({ length: extra_ids ?? 100 }, (_, i) => `<extra_id_${i}>`).reverse(),
    settingsFor: (tokens) => ({ extra_ids: tokens.filter((token) => token.startsWith("<extra_id_")).length }),
    tags: "target-tag",
  },
  m2m100: {
    names: ["M2M100Tokenizer"],
    usualFor: ["m2m_100"],
    modelType: "m2m_100",
    following: ({ language_codes }) =>
      M2M100_LANGUAGES[language_codes === "wmt21" ? "wmt21" : "m2m100"].map((code) => `__${code}__`),
    settingsFor: ([first]) => ({ language_codes: first === `__${M2M100_LANGUAGES.wmt21[0]}__` ? "wmt21" : "m2m100" }),
    tags: "language-tokens",
  },
  nllb: {
    names: ["NllbTokenizer"],
    usualFor: [],
    modelType: "m2m_100",
    json: "BPE",
    shifted: true,
    following: () => [...NLLB_LANGUAGES, "<mask>"],
    tags: "language-tokens",
  },
  mbart50: {
    names: ["MBart50Tokenizer"],
    usualFor: [],
    modelType: "mbart",
    json: "Unigram",
    shifted: true,
    following: () => [...MBART50_LANGUAGES, "<mask>"],
    tags: "language-tokens",
  },
  bart: {
    names: ["BartTokenizer", "RobertaTokenizer"],
    usualFor: ["bart"],
    modelType: "bart",
    json: "ByteLevel",
    following: () => [],
  },
};

/** Classes that only say that tokenizer.json holds everything. */
const GENERAL_CLASSES = ["TokenizersBackend", "PreTrainedTokenizer"];

/** `name` is the model's, for messages. */
export function familyOf(name: string, modelType: string, className: string | undefined): FamilyName {
  const stated = className?.replace(/Fast$/, "");
  const known = stated === undefined || GENERAL_CLASSES.includes(stated) ? undefined : stated;
  const families = Object.keys(CLASSES) as FamilyName[];
  const family = families.find((each) =>
    known === undefined ? CLASSES[each].usualFor.includes(modelType) : CLASSES[each].names.includes(known),
  );
  if (family !== undefined) return family;
  if (known === "MBartTokenizer" || (known === undefined && modelType === "mbart")) {
    throw new DragomanError(
      `${name} has the tokenizer of the 25-language mBART (MBartTokenizer), which Dragoman does not support. ` +
        "Use an mBART-50 model, whose tokenizer_class is MBart50Tokenizer.",
    );
  }
  const supported = families.map((each) => CLASSES[each].names[0]).join(", ");
  throw new DragomanError(
    `${name} has the tokenizer ${JSON.stringify((known ?? modelType).slice(0, 60))}, which Dragoman does not support. ` +
      `Use a model with one of these: MarianTokenizer, ${supported}.`,
  );
}

/** The files from which transformers' AutoTokenizer gives the same ids as a model's subwords. */
import { listedDirections, tagFor } from "../../../languages/steering.ts";
import { DESCRIPTION_FILE, type Description, type FamilyName, readDescription } from "../../../subwords/description.ts";
import { FAMILIES } from "../../../subwords/families.ts";
import { MARIAN_FILES, marianFilesOf, openSubwords } from "../../../subwords/files.ts";
import { FAIRSEQ_SPECIALS } from "../../../subwords/pieces.ts";
import { unusedName } from "../../../subwords/published.ts";
import { bytesOf } from "../../../subwords/spelling.ts";
import { readSpm } from "../../../subwords/spm-file.ts";
import type { Subwords } from "../../../subwords/subwords.ts";
import type { StoredModel } from "../../stored-model.ts";
import { CLASSES } from "./classes.ts";
import { tasksOf } from "./prefixes.ts";
import { JSON_FILE } from "./read-json.ts";
import { type AddedToken, TOKENIZER_FILE } from "./settings.ts";
import { asAddedToken, toTokenizerJson } from "./write-json.ts";

type Model = Pick<StoredModel, "name" | "languages" | "steering" | "subwordFiles" | "subwords"> & {
  /** Gives the tokenizer's `model_max_length`. */
  readonly config?: { readonly maxPositions?: number };
};

export interface TokenizerFiles {
  readonly files: Record<string, Uint8Array>;
  /** What config.json must say of the tokenizer. */
  readonly config: Record<string, unknown>;
  /** The family of models that the tokenizer belongs to. T5's is "t5", in mT5 too. */
  readonly modelType: string;
}

/** With the keys of tokenizer_config.json that depend on the family. */
type Written = TokenizerFiles & { readonly settings: Record<string, unknown> };

/** Dragoman's own subwords are written as Marian's, and so gain "<pad>" as their last id. */
export function tokenizerFilesOf(model: Model): TokenizerFiles {
  const { [DESCRIPTION_FILE]: bytes, ...vocabulary } = model.subwordFiles;
  const description: Description = bytes
    ? readDescription({ bytes, name: `${model.name}/${DESCRIPTION_FILE}` })
    : { family: "marian" };
  const { files, config, modelType, settings } =
    description.family === "marian"
      ? asMarian(model, vocabulary)
      : asPublished(model, vocabulary, description.family, description);
  const allSettings = {
    ...settings,
    source_lang: model.languages?.source,
    target_lang: model.languages?.target,
    model_max_length: model.config?.maxPositions,
    clean_up_tokenization_spaces: description.tidiesSpaces ?? false,
  };
  return {
    files: { ...files, [TOKENIZER_FILE]: bytesOf(`${JSON.stringify(allSettings, null, 2)}\n`) },
    config,
    modelType,
  };
}

const bannedNamed = ({ bannedTokens, piece }: Subwords, name: string): number | undefined =>
  bannedTokens.find((token) => piece(token) === name);

function asMarian({ name, steering }: Model, vocabulary: Record<string, Uint8Array>): Written {
  const files = marianFilesOf(vocabulary);
  const { target } = openSubwords(files, name);
  const prefixes = listedDirections(steering)?.map((each) => ({ ...each, text: `${tagFor(each.target)} ` }));
  return {
    files,
    modelType: "marian",
    config: {
      pad_token_id: bannedNamed(target, "<pad>"),
      eos_token_id: target.endToken,
      ...(prefixes && { task_specific_params: tasksOf(prefixes) }),
    },
    settings: { tokenizer_class: "MarianTokenizer", separate_vocabs: MARIAN_FILES.targetIds in files },
  };
}

function asPublished(
  { subwords: { target }, steering }: Model,
  vocabulary: Record<string, Uint8Array>,
  family: FamilyName,
  { following = [], added = [], words = [] }: Description,
): Written {
  const tokenizerClass = CLASSES[family];
  const names = Array.from({ length: target.size }, (_, token) => target.piece(token));
  while (names.at(-1) === unusedName(names.length - 1)) names.pop();
  const wordIds = new Set(words.map(([id]) => id));
  const specials = new Set([...FAIRSEQ_SPECIALS, ...following, ...added.map(([, name]) => name)]);
  const tokens = names.flatMap((content, id): AddedToken[] =>
    wordIds.has(id) || specials.has(content) ? [{ id, content, special: !wordIds.has(id) }] : [],
  );
  const extras = tokens
    .filter(({ content, special }) => special && content !== "<mask>" && !FAIRSEQ_SPECIALS.includes(content))
    .map(({ content }) => content);
  // MADLAD pads with "<s>".
  const pad = bannedNamed(target, "<pad>") ?? bannedNamed(target, "<s>");
  const sourceTagLast = steering?.by === "language-tokens" && steering.sourceTagLast === true;

  const files = { ...vocabulary };
  if (tokenizerClass.json === "Unigram" || tokenizerClass.json === "BPE") {
    const english = steering?.by === "language-tokens" ? extras.filter((tag) => /^eng?_/.test(tag)).slice(0, 1) : [];
    const sentence = [null, names[target.endToken]];
    const frame = sourceTagLast ? [...sentence, ...english] : [...english, ...sentence];
    const json = toTokenizerJson(readSpm(files[FAMILIES[family].files[0]]), names, tokens, frame);
    files[JSON_FILE] = bytesOf(JSON.stringify(json));
  }
  return {
    files,
    modelType: tokenizerClass.modelType,
    config: {
      pad_token_id: pad,
      eos_token_id: target.endToken,
      ...(family !== "t5" && { bos_token_id: bannedNamed(target, "<s>") }),
      ...(steering?.by === "prefix" &&
        steering.prefixes.length > 0 && { task_specific_params: tasksOf(steering.prefixes) }),
    },
    settings: {
      tokenizer_class: tokenizerClass.names[0],
      pad_token: pad === undefined ? undefined : names[pad],
      additional_special_tokens: extras,
      added_tokens_decoder: Object.fromEntries(tokens.map((token) => [token.id, asAddedToken(token)])),
      ...tokenizerClass.settingsFor?.(extras),
      ...(sourceTagLast && { legacy_behaviour: true }),
    },
  };
}

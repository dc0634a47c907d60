/** Reads the tokenizer of a Hugging Face folder, and how its model is told of languages. */
import { fieldOf } from "../../../files/contents.ts";
import type { Steering } from "../../../languages/steering.ts";
import {
  DESCRIPTION_FILE,
  type Description,
  type FamilyName,
  writeDescription,
} from "../../../subwords/description.ts";
import { FAMILIES } from "../../../subwords/families.ts";
import { MARIAN_FILES, openSubwords } from "../../../subwords/files.ts";
import { FAIRSEQ_SPECIALS } from "../../../subwords/pieces.ts";
import type { Subwords } from "../../../subwords/subwords.ts";
import { type Folder, pathOf, readJsonIn, readWhole, usingFile } from "../../folder.ts";
import type { OpenOptions, StoredModel } from "../../stored-model.ts";
import { REMEDY } from "../shards.ts";
import { CLASSES, familyOf } from "./classes.ts";
import { prefixesIn, taggedDirectionsIn } from "./prefixes.ts";
import { fromTokenizerJson, JSON_FILE } from "./read-json.ts";
import { type AddedToken, readAddedTokens, readSettings, type TokenizerSettings } from "./settings.ts";

export type Tokenizer = Pick<StoredModel, "languages" | "steering" | "subwordFiles" | "subwords">;

/** What config.json says. */
interface ModelFacts {
  /** Its `model_type`. */
  readonly type: string;
  readonly json: unknown;
  readonly vocabSize: number;
  readonly sourceVocabSize?: number;
}

interface Vocabulary {
  /** In the order of the family's names for them. */
  readonly files: readonly Uint8Array[];
  readonly added: readonly AddedToken[];
  /** Whether no other tokens follow the pieces. */
  readonly isComplete: boolean;
}

/** Marian's ids fill its rows exactly, which is for `checkVocabulary` to see. */
export async function readTokenizer(folder: Folder, model: ModelFacts, options: OpenOptions): Promise<Tokenizer> {
  const settings = await readSettings(folder);
  const onNotice = options.onNotice ?? (() => {});
  const { source_lang: source, target_lang: target } = settings;
  const languages = source && target ? { source, target } : undefined;
  if (model.type === "marian") {
    const subwordFiles = await readMarianFiles(folder, settings);
    const directions = taggedDirectionsIn(model.json);
    const steering = directions.length > 0 ? ({ by: "target-tag", directions } as const) : undefined;
    return { languages, steering, subwordFiles, subwords: openSubwords(subwordFiles, folder.name, onNotice) };
  }

  const className = settings.tokenizer_class ?? fieldOf(model.json, "tokenizer_class");
  const family = familyOf(folder.name, model.type, typeof className === "string" ? className : undefined);
  const vocabulary = await readVocabulary(folder, family, settings);
  const subwordFiles = {
    ...Object.fromEntries(FAMILIES[family].files.map((name, i) => [name, vocabulary.files[i]])),
    [DESCRIPTION_FILE]: writeDescription(describe(family, model.vocabSize, settings, vocabulary)),
  };
  const subwords = openSubwords(subwordFiles, folder.name, onNotice);
  return { languages, steering: steeringOf(family, subwords.target, settings, model.json), subwordFiles, subwords };
}

async function readMarianFiles(folder: Folder, settings: TokenizerSettings): Promise<Record<string, Uint8Array>> {
  const files: Record<string, Uint8Array> = {};
  for (const name of Object.values(MARIAN_FILES)) {
    if (name === MARIAN_FILES.targetIds && !settings.separate_vocabs) continue;
    files[name] = await usingFile(folder, name, REMEDY, readWhole);
  }
  if (settings.clean_up_tokenization_spaces) {
    files[DESCRIPTION_FILE] = writeDescription({ family: "marian", tidiesSpaces: true });
  }
  return files;
}

/** tokenizer.json is several times the size of the files that it replaces, so it is read only where it must be. */
async function readVocabulary(folder: Folder, family: FamilyName, settings: TokenizerSettings): Promise<Vocabulary> {
  const names = FAMILIES[family].files;
  const hasAll = (await Promise.all(names.map((name) => folder.has(name)))).every(Boolean);
  // transformers 5 lists added tokens nowhere else.
  const needsJson = !hasAll || (settings.backend === "tokenizers" && !settings.added_tokens_decoder);
  if (needsJson && CLASSES[family].json && (await folder.has(JSON_FILE))) {
    const json = await readJsonIn(folder, JSON_FILE, REMEDY);
    return { ...fromTokenizerJson(json, pathOf(folder, JSON_FILE), family), isComplete: true };
  }
  const files: Uint8Array[] = [];
  for (const name of names) files.push(await usingFile(folder, name, REMEDY, readWhole));
  return { files, added: await readAddedTokens(folder, settings), isComplete: false };
}

function describe(
  family: FamilyName,
  size: number,
  settings: TokenizerSettings,
  { added: tokens, isComplete }: Vocabulary,
): Description {
  const { tag, reserved } = FAMILIES[family];
  const { following, json } = CLASSES[family];
  const isWord = ({ content, special }: AddedToken): boolean =>
    !special && !reserved.test(content) && !tag?.test(content);
  const own = tokens.filter(({ content }) => !FAIRSEQ_SPECIALS.includes(content)).sort((a, b) => a.id - b.id);
  const pairOf = ({ id, content }: AddedToken): [number, string] => [id, content];
  return {
    family,
    size,
    following: isComplete ? [] : [...following(settings)],
    added: own.filter((token) => !isWord(token)).map(pairOf),
    words: own.filter(isWord).map(pairOf),
    // transformers ignores the setting where tokenizer.json would hold merges.
    tidiesSpaces: (settings.clean_up_tokenization_spaces ?? false) && (json === undefined || json === "Unigram"),
  };
}

function steeringOf(
  family: FamilyName,
  { languageTags }: Subwords,
  settings: TokenizerSettings,
  config: unknown,
): Steering | undefined {
  const by = CLASSES[family].tags;
  if (by === "language-tokens") return settings.legacy_behaviour ? { by, sourceTagLast: true } : { by };
  if (by === undefined) return undefined;
  return languageTags ? { by } : { by: "prefix", prefixes: prefixesIn(config) };
}

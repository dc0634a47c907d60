/** Reads a model as Firefox Translations publishes it. It needs nothing from Node. */
import { DragomanError } from "../../base/errors.ts";
import { validated } from "../../base/validate.ts";
import { fieldOf, readFailure } from "../../files/contents.ts";
import { gunzipped, isGzipped } from "../../files/gunzip.ts";
import { type Languages, mayBeSame } from "../../languages/language.ts";
import { modelSchema } from "../../model/config.ts";
import { Layout } from "../../model/layout.ts";
import type { SearchStyle } from "../../search/beam.ts";
import { SENTENCEPIECE_FILE, SEPARATE_FILES } from "../../subwords/files.ts";
import { readSubwords } from "../../subwords/sentencepiece.ts";
import type { Subwords } from "../../subwords/subwords.ts";
import { type Folder, pathOf, readJsonIn, readWhole, usingFile } from "../folder.ts";
import { withShortlist } from "../shortlist-file.ts";
import { checkVocabulary, type OpenOptions, SHORTLIST_FILE, type StoredModel } from "../stored-model.ts";
import { type Companion, languagesIn, METADATA_FILE, namesFor } from "./file-names.ts";
import { ModelFile } from "./model-file.ts";

const REMEDY = "Download the model again.";
/** The engine's own memory ends at twice this. */
const MOST_MODEL_BYTES = 2 ** 30;
const MOST_VOCABULARY_BYTES = 2 ** 26;

/** The engine's. A student has learned its teacher's beam search, and gains next to nothing from one of its own. */
const SEARCH: SearchStyle = { beam: 1, alpha: 1, lengthPenalty: "power" };

export interface BergamotPlace {
  readonly folder: Folder;
  readonly modelFile: string;
  /** All the folder's files, if it can be listed. */
  readonly listed?: readonly string[];
  /** What messages call the model. */
  readonly name: string;
}

interface Metadata {
  readonly languages?: Languages;
  /** Of the model's file, unpacked. */
  readonly sha256?: unknown;
}

/** It is optional, and in a folder of several models it is about one of them. */
async function readMetadata({ folder, modelFile }: BergamotPlace): Promise<Metadata> {
  const named = languagesIn(modelFile);
  if (!(await folder.has(METADATA_FILE))) return { languages: named };
  const json = await readJsonIn(folder, METADATA_FILE, "Download it again, or remove it.");
  const [source, target, sha256] = ["sourceLanguage", "targetLanguage", "hash"].map((key) => fieldOf(json, key));
  if (typeof source !== "string" || typeof target !== "string") return { languages: named, sha256 };
  const isOwn = !named || (mayBeSame(named.source, source) && mayBeSame(named.target, target));
  return isOwn ? { languages: { source, target }, sha256 } : { languages: named };
}

function openModelFile({ folder, modelFile }: BergamotPlace, { sha256 }: Metadata): Promise<ModelFile> {
  return usingFile(folder, modelFile, REMEDY, async (file) => {
    const bytes = await readWhole(file, MOST_MODEL_BYTES);
    const opened = new ModelFile(await gunzipped(bytes, MOST_MODEL_BYTES));
    // Marian's format has no checksum. gzip has its own.
    if (typeof sha256 !== "string" || isGzipped(bytes) || (await file.sha256(0)) === sha256) return opened;
    throw new DragomanError(
      `${pathOf(folder, modelFile)} is damaged, or is not the model that ${METADATA_FILE} beside it describes. ` +
        `Download both again, or remove ${METADATA_FILE}.`,
    );
  });
}

async function find({ folder, modelFile, listed }: BergamotPlace, kind: Companion): Promise<string | undefined> {
  for (const name of namesFor(kind, modelFile, listed)) if (await folder.has(name)) return name;
  return undefined;
}

async function readVocabularies(place: BergamotPlace): Promise<Pick<StoredModel, "subwordFiles" | "subwords">> {
  const { folder, modelFile } = place;
  async function read(kind: Companion, name?: string): Promise<[Uint8Array, Subwords]> {
    if (name === undefined) {
      const usual = namesFor(kind, modelFile)[0];
      const pair = kind === "vocab" ? ", or else its srcvocab and trgvocab files" : "";
      throw new DragomanError(`${pathOf(folder, modelFile)} has no vocabulary beside it. Add its ${usual}${pair}.`);
    }
    const bytes = await usingFile(folder, name, REMEDY, async (file) =>
      gunzipped(await readWhole(file), MOST_VOCABULARY_BYTES),
    );
    return [bytes, readSubwords(bytes, pathOf(folder, name))];
  }
  // The other direction's one vocabulary may lie beside a model that has two.
  const separate = place.listed && (await find(place, "srcvocab"));
  const shared = separate ? undefined : await find(place, "vocab");
  const sourceFile = separate || (shared ? undefined : await find(place, "srcvocab"));
  if (!sourceFile) {
    const [bytes, subwords] = await read("vocab", shared);
    return { subwordFiles: { [SENTENCEPIECE_FILE]: bytes }, subwords: { source: subwords, target: subwords } };
  }
  const [sourceBytes, source] = await read("srcvocab", sourceFile);
  const [targetBytes, target] = await read("trgvocab", await find(place, "trgvocab"));
  const subwordFiles = { [SEPARATE_FILES.source]: sourceBytes, [SEPARATE_FILES.target]: targetBytes };
  return { subwordFiles, subwords: { source, target } };
}

export async function readBergamotModel(place: BergamotPlace, options: OpenOptions): Promise<StoredModel> {
  const { folder, name } = place;
  const path = pathOf(folder, place.modelFile);
  function blamingFile<Result>(read: () => Result): Result {
    try {
      return read();
    } catch (error) {
      throw readFailure(path, error, REMEDY);
    }
  }

  const metadata = await readMetadata(place);
  // The whole file is held only until its weights have been read.
  const held = [await openModelFile(place, metadata)];
  const { unsupported, precision } = held[0];
  if (unsupported) {
    throw new DragomanError(
      `${path} has the setting ${unsupported}, which Dragoman does not support. It runs Transformers of the kinds that Firefox uses.`,
    );
  }
  const config = validated(
    modelSchema,
    blamingFile(() => held[0].config),
    path,
  );
  const { slots } = new Layout(config);
  for (const slot of slots) blamingFile(() => held[0].tensorsOf(config, slot));

  const { subwordFiles, subwords } = await readVocabularies(place);
  checkVocabulary(name, config, subwords, "Use the vocabulary that was published with it.", place.modelFile);
  const model: StoredModel = {
    ...{ name, config, precision, languages: metadata.languages, subwordFiles, subwords, search: SEARCH },
    async readWeights(take) {
      const file = held.pop() ?? (await openModelFile(place, metadata));
      for (const slot of slots)
        take(
          slot,
          blamingFile(() => file.numbersOf(config, slot)),
        );
    },
  };
  if (options.shortlist !== undefined) return model;
  // One that `dragoman shortlist` has put there comes before Mozilla's.
  const lexicon = place.listed?.includes(SHORTLIST_FILE) ? SHORTLIST_FILE : await find(place, "lex");
  return lexicon === undefined ? model : withShortlist(model, folder, lexicon, options);
}

/** From the user's request to a run that is ready for its first step. Nothing is saved until all is known to be sound. */

import type { Backend } from "../backends/backend.ts";
import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import type { CleaningOptions } from "../corpus/clean.ts";
import { type Corpus, type Languages, languagesOf, type Pair, type ReadingOptions } from "../corpus/corpus.ts";
import { type Frame, frameOf } from "../languages/frame.ts";
import { checkRoom } from "../model/room.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { type Description, readDescription, saveConfigAndSubwords } from "../store/model-folder.ts";
import { openModel } from "../store/open.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { openSubwords, type SubwordFiles } from "../subwords/files.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import type { EncodedCorpus } from "./data/encoded-corpus.ts";
import type { CorpusPreparer, Encoding } from "./data/preparer.ts";
import { resumedTagging, tagging } from "./data/tagging.ts";
import type { Fingerprint, TextRequest } from "./data/text.ts";
import { checkReversible } from "./recipe/extras.ts";
import { checkSameShape, planFineTuning, tunedLanguages } from "./recipe/fine-tune.ts";
import { DEFAULT_MAX_PAIR_TOKENS, planModel, planTraining } from "./recipe/plan.ts";
import type { Settings } from "./recipe/settings.ts";
import {
  checkSameOrigin,
  checkSameText,
  type RunRecord,
  resumedLanguages,
  resumedSettings,
  saveRun,
} from "./run/record.ts";

export interface RunRequest {
  readonly corpora: readonly Corpus[];
  readonly valid?: Corpus;
  readonly corpusOptions: ReadingOptions & CleaningOptions;
  readonly languages?: Languages;
  /** The model to fine-tune, and the language to translate into if it has several. */
  readonly from?: string;
  readonly target?: string;
  readonly folder: string;
  readonly explicit: Partial<Settings>;
  readonly preparer: CorpusPreparer;
  readonly signal?: AbortSignal;
  readonly notify: (message: string) => void;
}

export interface PreparedRun {
  readonly settings: Settings;
  readonly languages?: Languages;
  readonly subwords: SubwordPair;
  /** The ids that tell the model its languages. */
  readonly frame: Frame;
  readonly examples: EncodedCorpus;
  readonly validation: readonly Pair[];
  /** The model whose weights a new run starts from. */
  readonly origin?: StoredModel;
}

function textRequest(
  request: RunRequest,
  languages: Languages | undefined,
  { validation = true }: Partial<Settings>,
  adapt?: TextRequest["adapt"],
): TextRequest {
  return { ...request, corpusOptions: { ...request.corpusOptions, languages }, validation, adapt };
}

function encodingOf(text: Fingerprint, files: SubwordFiles, frame: Frame, limits: Partial<Settings>): Encoding {
  const mostTokens = Math.min(limits.maxPairTokens ?? DEFAULT_MAX_PAIR_TOKENS, limits.maxPositions ?? Infinity);
  return { text, files, frame, mostTokens };
}

function checked(examples: EncodedCorpus, { mostTokens }: Encoding, { notify }: RunRequest): EncodedCorpus {
  const tooLong = `more than ${mostTokens} tokens on a side`;
  if (examples.length === 0) {
    throw new DragomanError(`Every pair has ${tooLong}. Put one sentence on each line, or raise maxPairTokens.`);
  }
  if (examples.tooLong > 0) notify(`Left out ${counted(examples.tooLong, "pair")} with ${tooLong}.`);
  return examples;
}

async function save(folder: string, record: RunRecord, model: Omit<Description, "config">): Promise<void> {
  await saveRun(folder, record);
  await saveConfigAndSubwords(folder, { ...model, config: record.settings });
}

export async function prepareNewRun(request: RunRequest, { nominalFlops, memoryBytes }: Backend): Promise<PreparedRun> {
  const { folder, explicit, preparer, notify } = request;
  const languages = request.languages ?? (await languagesOf(request.corpora[0], request.corpusOptions));
  const { training, validation, fingerprints, targetTokens } = await preparer.read(
    textRequest(request, languages, explicit),
  );
  const model = planModel(explicit, { targetTokens, nominalFlops });
  checkRoom({ dropout: 0, attentionDropout: 0, ...model }, "training", memoryBytes);

  const subwordFiles = await preparer.subwords(training, fingerprints.training, model);
  const subwords = openSubwords(subwordFiles, folder);
  const vocabSize = subwords.target.size;
  notify(
    `Learned ${counted(vocabSize, "subword")}${vocabSize < model.vocabSize ? ", which is all that this text gives" : ""}.`,
  );
  const frame = frameOf(subwords);
  const encoding = encodingOf(fingerprints.training, subwordFiles, frame, model);
  const examples = checked(await preparer.ids(training, encoding), encoding, request);
  const settings = planTraining({ ...model, vocabSize }, { targetTokens: examples.targetTokens, nominalFlops });

  const record = { languages, text: fingerprints, requestedVocabSize: model.vocabSize, settings };
  await save(folder, record, { subwordFiles, languages, search: PAPER_SEARCH });
  return { settings, languages, subwords, frame, examples, validation };
}

export async function prepareFineTuning(
  request: RunRequest,
  from: string,
  { nominalFlops }: Backend,
): Promise<PreparedRun> {
  const { folder, explicit, preparer, signal, notify } = request;
  const origin = await openModel(from, { target: request.target, ...request.languages, signal, onNotice: notify });
  const { config, subwords, subwordFiles } = origin;
  checkSameShape(origin, explicit);
  const languages = await tunedLanguages(origin, request);
  const { stated, frame, adapt } = tagging(origin, languages, request.target);
  checkReversible(explicit, subwords, frame);
  const { training, validation, fingerprints } = await preparer.read(textRequest(request, languages, explicit, adapt));
  const encoding = encodingOf(fingerprints.training, subwordFiles, frame, { ...config, ...explicit });
  const examples = checked(await preparer.ids(training, encoding), encoding, request);
  const { targetTokens } = examples;
  const validationTokens = (validation.length * targetTokens) / examples.length;
  const settings = planFineTuning(config, explicit, { targetTokens, nominalFlops }, validationTokens);

  const record = { from, languages, text: fingerprints, requestedVocabSize: config.vocabSize, settings };
  await save(folder, record, { ...origin, ...stated });
  return { settings, languages, subwords, frame, examples, validation, origin };
}

export async function prepareResumedRun(request: RunRequest, record: RunRecord): Promise<PreparedRun> {
  const { folder, preparer } = request;
  checkSameOrigin(folder, record, request.from);
  const settings = resumedSettings(folder, record, request.explicit);
  const model = await readDescription(folder);
  const { subwords, subwordFiles } = model;
  const languages = resumedLanguages(folder, record, request.languages);
  const { frame, adapt } = resumedTagging(model, languages, request.target);
  checkReversible(settings, subwords, frame);
  const encoding = encodingOf(record.text.training, subwordFiles, frame, settings);
  // With the ids at hand, the text is read only to see that it is the same.
  const cached = await preparer.cachedIds(encoding);
  const text = await preparer.read(textRequest(request, languages, settings, adapt), { copy: !cached });
  checkSameText(folder, record.text, text.fingerprints);
  const examples = checked(cached ?? (await preparer.encode(text.training, encoding)), encoding, request);

  await save(folder, { ...record, languages, settings }, { ...model, languages: model.languages ?? languages });
  return { settings, languages, subwords, frame, examples, validation: text.validation };
}

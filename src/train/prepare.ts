/** From the user's request to a run that is ready for its first step. Nothing is saved until all is known to be sound. */

import type { Backend } from "../backends/backend.ts";
import { DragomanError } from "../base/errors.ts";
import { counted } from "../base/wording.ts";
import { type Languages, languagesOf } from "../corpus/corpus.ts";
import { frameOf } from "../languages/frame.ts";
import { type Steering, tagFor } from "../languages/steering.ts";
import { checkRoom } from "../model/room.ts";
import { PAPER_SEARCH } from "../search/beam.ts";
import { type Description, readDescription, saveConfigAndSubwords } from "../store/model-folder.ts";
import { openModel } from "../store/open.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { openSubwords } from "../subwords/files.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import type { CorpusPreparer } from "./data/preparer.ts";
import { resumedTagging, tagging, taggingAll } from "./data/tagging.ts";
import type { RunText } from "./data/text.ts";
import { checkExportable, checkPlanExportable, type ExportFormat } from "./recipe/exportable.ts";
import { checkReversible, obstacleToReversing } from "./recipe/extras.ts";
import { checkSameShape, planFineTuning, tunedLanguages } from "./recipe/fine-tune.ts";
import { planModel, planTraining } from "./recipe/plan.ts";
import { applyPreset } from "./recipe/presets.ts";
import type { Settings } from "./recipe/settings.ts";
import {
  cannotResume,
  checkSameOrigin,
  checkSameText,
  type RunRecord,
  resumedDirections,
  resumedSettings,
  resumedWeighting,
  saveRun,
} from "./run/record.ts";
import {
  type DataRequest,
  encodingOf,
  framesOf,
  type RunData,
  runDataOf,
  type Settled,
  settled,
  textRequest,
} from "./run-data.ts";

export interface RunRequest extends DataRequest {
  readonly exportFormat?: ExportFormat;
  /** The model to fine-tune, and the language to translate into if it has several. */
  readonly from?: string;
  readonly target?: string;
  readonly folder: string;
  readonly explicit: Partial<Settings>;
  readonly preparer: CorpusPreparer;
}

export interface PreparedRun extends RunData {
  readonly settings: Settings;
  readonly languages?: Languages;
  readonly subwords: SubwordPair;
  /** The model whose weights a new run starts from. */
  readonly origin?: StoredModel;
}

/** What run.json says of the text. */
function textRecord(
  { directions, weights, temperature, synthetic }: Settled,
  text: RunText,
): Omit<RunRecord, "settings" | "requestedVocabSize"> {
  const several = directions.length > 1 ? [...directions] : undefined;
  return {
    languages: directions.at(0),
    directions: several,
    weights,
    temperature,
    backTranslatedParts: synthetic?.map(({ parts }) => parts),
    text: text.fingerprints,
  };
}

async function save(folder: string, record: RunRecord, model: Omit<Description, "config">): Promise<void> {
  await saveRun(folder, record);
  await saveConfigAndSubwords(folder, { ...model, config: record.settings });
}

/** How a new model will be told of its directions. */
function steeringFor({ directions, explicit }: Pick<RunRequest, "directions" | "explicit">): Steering | undefined {
  if (directions.length < 2) return undefined;
  if (explicit.subwords !== "wordpiece") return { by: "target-tag", directions: [...directions] };
  throw new DragomanError("Word pieces have no tags for several directions. Give one --pair, or --set subwords=bpe.");
}

/** Refuses a wrong shape before the corpus is read, unless the corpus has a say in it. */
export async function checkNewModel(request: Omit<RunRequest, "preparer">): Promise<void> {
  const { explicit, exportFormat } = request;
  const steering = steeringFor(request);
  if (explicit.preset) await checkPlanExportable(exportFormat, applyPreset(explicit.preset, explicit), steering);
  else if (explicit.dModel && explicit.heads) applyPreset("tiny", explicit);
}

export async function prepareNewRun(given: RunRequest, { nominalFlops, memoryBytes }: Backend): Promise<PreparedRun> {
  const { folder, explicit, corpora, corpusOptions, preparer, notify } = given;
  const request = settled(
    given,
    given.directions.length > 0 ? given.directions : [await languagesOf(corpora[0], corpusOptions)],
  );
  const { directions, couples } = request;
  const [languages, steering] = [directions.at(0), steeringFor(given)];
  const text = await preparer.read(textRequest(request, explicit));
  const targetTokens = text.targetTokens * (steering ? directions.length / couples.length : 1);
  const model = planModel(explicit, { targetTokens, nominalFlops });
  checkRoom({ dropout: 0, attentionDropout: 0, ...model }, "training", memoryBytes);
  await checkPlanExportable(given.exportFormat, model, steering);

  const tags = steering && [...new Set(directions.map(({ target }) => tagFor(target)))];
  const subwordFiles = await preparer.subwords(text.training, text.fingerprints.training, model, tags);
  const subwords = openSubwords(subwordFiles, folder);
  const vocabSize = subwords.target.size;
  notify(
    `Learned ${counted(vocabSize, "subword")}${vocabSize < model.vocabSize ? ", which is all that this text gives" : ""}.`,
  );
  const frames = steering ? taggingAll({ name: folder, steering, subwords }, directions).frames : [frameOf(subwords)];
  const encoding = encodingOf(request, text.fingerprints.training, { subwordFiles, subwords }, frames, model);
  checkReversible(explicit, subwords, framesOf(encoding));
  const data = runDataOf(request, text, await preparer.ids(text.training, encoding), encoding);
  const oneWay = obstacleToReversing(subwords, framesOf(encoding)) ? { bothDirections: undefined } : {};
  const settings = planTraining(
    { ...model, ...oneWay, vocabSize },
    { targetTokens: data.examples.targetTokens, nominalFlops },
  );

  const record = { ...textRecord(request, text), requestedVocabSize: model.vocabSize, settings };
  await save(folder, record, { subwordFiles, languages, steering, search: PAPER_SEARCH });
  return { settings, languages, subwords, ...data };
}

/** The model to fine-tune, unless the request asks for what it cannot become. */
export async function openOrigin(request: Omit<RunRequest, "preparer">, from: string): Promise<StoredModel> {
  const { explicit, exportFormat, directions, target, signal, notify } = request;
  const origin = await openModel(from, { target, ...directions.at(0), shortlist: false, signal, onNotice: notify });
  checkSameShape(origin, explicit);
  checkExportable(exportFormat, { ...origin, config: { ...origin.config, ...explicit } });
  return origin;
}

export async function prepareFineTuning(
  given: RunRequest,
  from: string,
  { nominalFlops }: Backend,
): Promise<PreparedRun> {
  const { folder, explicit, directions, target, preparer } = given;
  const origin = await openOrigin(given, from);
  const { config, subwords } = origin;
  const hasSeveral = directions.length > 1;
  const languages = hasSeveral
    ? directions[0]
    : await tunedLanguages(origin, { ...given, languages: directions.at(0) });
  const request = settled(given, hasSeveral ? directions : [languages]);
  const { stated, frames, adapt } = hasSeveral ? taggingAll(origin, directions) : tagging(origin, languages, target);
  const text = await preparer.read(textRequest(request, explicit, adapt));
  const encoding = encodingOf(request, text.fingerprints.training, origin, frames, { ...config, ...explicit });
  checkReversible(explicit, subwords, framesOf(encoding));
  const data = runDataOf(request, text, await preparer.ids(text.training, encoding), encoding);
  const { targetTokens, length } = data.examples;
  const validationTokens = (data.validation.flatMap(({ pairs }) => pairs).length * targetTokens) / length;
  const settings = planFineTuning(config, explicit, { targetTokens, nominalFlops }, validationTokens);

  const record = { from, ...textRecord(request, text), requestedVocabSize: config.vocabSize, settings };
  await save(folder, record, { ...origin, ...stated });
  return { settings, languages, subwords, origin, ...data };
}

export async function prepareResumedRun(given: RunRequest, record: RunRecord): Promise<PreparedRun> {
  const { folder, preparer } = given;
  checkSameOrigin(folder, record, given.from);
  if (record.backTranslatedParts && !given.synthetic) throw cannotResume(folder, "with --monolingual");
  const settings = resumedSettings(folder, record, given.explicit);
  const model = await readDescription(folder);
  checkExportable(given.exportFormat, model);
  const directions = resumedDirections(folder, record, given.directions);
  const request = settled({ ...given, ...resumedWeighting(folder, record, given) }, directions);
  const languages = directions.at(0);
  const { frames, adapt } =
    directions.length > 1 ? taggingAll(model, directions) : resumedTagging(model, languages, given.target);
  const encoding = encodingOf(request, record.text.training, model, frames, settings);
  checkReversible(settings, model.subwords, framesOf(encoding));
  // With the ids at hand, the text is read only to see that it is the same.
  const cached = await preparer.cachedIds(encoding);
  const text = await preparer.read(textRequest(request, settings, adapt), { copy: !cached });
  checkSameText(folder, record.text, text.fingerprints);
  const data = runDataOf(request, text, cached ?? (await preparer.encode(text.training, encoding)), encoding);

  await save(folder, { ...record, languages, settings }, { ...model, languages: model.languages ?? languages });
  return { settings, languages, subwords: model.subwords, ...data };
}

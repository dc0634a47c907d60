/** From the user's request to a run that is ready for its first step. Nothing is written until all is known to be sound. */
import type { Backend } from "../backends/backend.ts";
import { type Corpus, type Languages, languagesOf, type Pair } from "../corpus/corpus.ts";
import { DragomanError } from "../errors.ts";
import { Layout } from "../model/layout.ts";
import { readDescription, saveConfigAndSubwords } from "../store/model-folder.ts";
import { openSubwords, SENTENCEPIECE_FILE } from "../subwords/files.ts";
import { learnBpe } from "../subwords/learn-bpe.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import { counted } from "../wording.ts";
import { EncodedCorpus } from "./encoded.ts";
import { DEFAULT_MAX_PAIR_TOKENS, planModel, planTraining } from "./recipe.ts";
import { checkSameText, type RunRecord, resumedLanguages, resumedSettings, saveRun } from "./run-folder.ts";
import type { Settings } from "./settings.ts";
import { estimateTargetTokens, fingerprintOf, type RunText, readRunText } from "./text.ts";

export interface RunRequest {
  readonly corpora: readonly Corpus[];
  readonly valid?: Corpus;
  readonly languages?: Languages;
  readonly folder: string;
  readonly explicit: Partial<Settings>;
  readonly signal?: AbortSignal;
  readonly notify: (message: string) => void;
}

export interface PreparedRun {
  readonly settings: Settings;
  readonly languages?: Languages;
  readonly subwords: SubwordPair;
  readonly examples: EncodedCorpus;
  readonly validation: readonly Pair[];
}

const fingerprintsOf = ({ training, validation }: RunText): RunRecord["text"] => ({
  training: fingerprintOf(training),
  validation: fingerprintOf(validation),
});

function* sentencesOf(pairs: readonly Pair[]): Generator<string> {
  for (const pair of pairs) yield* pair;
}

async function encode(
  pairs: readonly Pair[],
  subwords: SubwordPair,
  limits: Partial<Settings>,
  request: RunRequest,
): Promise<EncodedCorpus> {
  const most = Math.min(limits.maxPairTokens ?? DEFAULT_MAX_PAIR_TOKENS, limits.maxPositions ?? Infinity);
  const examples = await EncodedCorpus.of(pairs, subwords, most, request.signal);
  if (examples.length === 0) {
    throw new DragomanError(
      `Every pair has more than ${most} tokens on a side. Put one sentence on each line, or raise maxPairTokens.`,
    );
  }
  const tooLong = pairs.length - examples.length;
  if (tooLong > 0) request.notify(`Left out ${counted(tooLong, "pair")} with more than ${most} tokens on a side.`);
  return examples;
}

export async function prepareNewRun(request: RunRequest, { nominalFlops }: Backend): Promise<PreparedRun> {
  const { folder, explicit, signal, notify } = request;
  const languages = request.languages ?? (await languagesOf(request.corpora[0]));
  const text = await readRunText({ ...request, languages, validation: explicit.validation ?? true });
  const model = planModel(explicit, { targetTokens: estimateTargetTokens(text.training), nominalFlops });
  new Layout({ dropout: 0, attentionDropout: 0, ...model }); // refuses a model that is too large

  const spm = await learnBpe(sentencesOf(text.training), { size: model.vocabSize, signal });
  const subwordFiles = { [SENTENCEPIECE_FILE]: spm };
  const subwords = openSubwords(subwordFiles, folder);
  const shortfall = subwords.target.size < model.vocabSize ? ", which is all that this text gives" : "";
  notify(`Learned ${counted(subwords.target.size, "subword")}${shortfall}.`);
  const examples = await encode(text.training, subwords, model, request);
  const settings = planTraining(
    { ...model, vocabSize: subwords.target.size },
    { targetTokens: examples.targetTokens, nominalFlops },
  );

  await saveRun(folder, { languages, text: fingerprintsOf(text), requestedVocabSize: model.vocabSize, settings });
  await saveConfigAndSubwords(folder, { config: settings, subwordFiles, languages });
  return { settings, languages, subwords, examples, validation: text.validation };
}

export async function prepareResumedRun(request: RunRequest, record: RunRecord): Promise<PreparedRun> {
  const { folder } = request;
  const settings = resumedSettings(folder, record, request.explicit);
  const { subwords, subwordFiles } = await readDescription(folder);
  const languages = resumedLanguages(folder, record, request.languages);
  const text = await readRunText({ ...request, languages, validation: settings.validation });
  checkSameText(folder, record.text, fingerprintsOf(text));
  const examples = await encode(text.training, subwords, settings, request);

  await saveRun(folder, { ...record, languages, settings });
  await saveConfigAndSubwords(folder, { config: settings, subwordFiles, languages });
  return { settings, languages, subwords, examples, validation: text.validation };
}

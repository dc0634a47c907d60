export { type AblateOptions, ablate } from "./ablate/ablate.ts";
export type { AblationResult, AblationRow } from "./ablate/result.ts";
export type { Device, DeviceOptions, Precision } from "./backends/devices.ts";
export { DragomanError } from "./base/errors.ts";
export type { Corpus, Languages, Pair } from "./corpus/corpus.ts";
export { type Inspection, type InspectOptions, inspect } from "./corpus/inspect.ts";
export { readMemory } from "./corpus/memory.ts";
export type { CleaningOptions, ReadingOptions } from "./corpus/options.ts";
export { type DistillResult, distill } from "./distill/distill.ts";
export type { DistillOptions, DistillProgress } from "./distill/options.ts";
export {
  type FileWarning,
  type LeftOut,
  type TranslatedFile,
  type TranslateFileOptions,
  translateFile,
} from "./formats/translate-file.ts";
export { type LocalizeResult, localize } from "./localize/localize.ts";
export type { LocalizeOptions } from "./localize/options.ts";
export type { Finding, LocalizedFile } from "./localize/report.ts";
export { type MemoryMatch, TranslationMemory } from "./memory/memory.ts";
export { type BleuOptions, type BleuScore, bleu } from "./metrics/bleu.ts";
export { type Comparison, pairedBootstrap } from "./metrics/bootstrap.ts";
export { type ChrfOptions, type ChrfScore, chrf } from "./metrics/chrf.ts";
export type { References } from "./metrics/input.ts";
export type { Scores } from "./metrics/scores.ts";
export { type SentenceScores, sentenceScores } from "./metrics/sentences.ts";
export type { Tokenizer } from "./metrics/tokenizers.ts";
export { type ServeOptions, type Server, serve } from "./serve/serve.ts";
export { type ExportOptions, exportModel } from "./store/export.ts";
export { type ListedModel, type ListModelsOptions, listModels } from "./store/list-models.ts";
export type { Alternative, SentenceAttention, TranslatedSentence, Translation, Warning } from "./text/translation.ts";
export type { TrainingProgress } from "./train/progress.ts";
export type { Settings } from "./train/recipe/settings.ts";
export { type LearnedShortlist, learnShortlist } from "./train/shortlist/learn.ts";
export type { ShortlistOptions } from "./train/shortlist/options.ts";
export { type TrainOptions, type TrainResult, train } from "./train/train.ts";
export { type EvaluatedSentence, type EvaluateOptions, type Evaluation, evaluate } from "./translate/evaluate.ts";
export { type RescoreOptions, rescore, type ScoredPair } from "./translate/rescore.ts";
export { type LoadOptions, type TranslateOptions, Translator } from "./translate/translator.ts";

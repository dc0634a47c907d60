/** What a page imports, as "dragoman/browser". All that computes is in the worker. */

export { DragomanError } from "../base/errors.ts";
export type { Languages } from "../languages/language.ts";
export type { Alternative, SentenceAttention, TranslatedSentence, Translation, Warning } from "../text/translation.ts";
export type { TranslateOptions } from "../worker/client.ts";
export type { ModelFiles } from "./locate.ts";
export { type LoadOptions, Translator } from "./translator.ts";

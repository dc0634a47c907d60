/** What a page imports, as "dragoman/browser". All that computes is in the worker. */

export { DragomanError } from "../errors.ts";
export type { Languages } from "../languages/language.ts";
export type { TranslateOptions } from "../translate/engine.ts";
export type { Alternative, SentenceAttention, Translation, Warning } from "../translate/translation.ts";
export type { ModelFiles } from "./locate.ts";
export { type LoadOptions, Translator } from "./translator.ts";

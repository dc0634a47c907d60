/** "dragoman/browser/files". It stands apart, so that a site that translates only text ships no parser of files. */

export { FORMAT_ENDINGS } from "../formats/registry.ts";
export {
  type FileWarning,
  type LeftOut,
  type TranslatedFile,
  type TranslateFileOptions,
  translateFile,
} from "../formats/translate-file.ts";
export { type MemoryMatch, TranslationMemory } from "../memory/memory.ts";

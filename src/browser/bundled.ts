/** "dragoman/browser/bundled". It stands apart, so that a bundler copies the model only into the sites that use it. */
import type { ModelFiles } from "./locate.ts";

/** The model that comes with the package: English to German. */
export const bundledModel: ModelFiles = {
  // Vite would turn a file this small into a data: URL, which a strict content security policy forbids.
  "config.json": new URL("../../models/en-de/config.json?no-inline", import.meta.url),
  "subwords.spm": new URL("../../models/en-de/subwords.spm", import.meta.url),
  "model.safetensors": new URL("../../models/en-de/model.safetensors", import.meta.url),
  "shortlist.bin": new URL("../../models/en-de/shortlist.bin", import.meta.url),
};

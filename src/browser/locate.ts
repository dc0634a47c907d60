import { DragomanError } from "../base/errors.ts";
import { isModelFile } from "../store/bergamot/is-model-file.ts";

/** The URL of each of a model's files, by its name in the folder. It suits a bundler, which renames files. */
export type ModelFiles = Readonly<Record<string, string | URL>>;

/** Where a model is. All URLs are absolute, because a worker would resolve others against its own script. */
export interface Place {
  /** Of the folder, or else of config.json, or of the weights of one of Firefox's models. */
  readonly url: string;
  readonly files?: Readonly<Record<string, string>>;
  /** One that was given in place of the model's own. */
  readonly shortlist?: string | false;
}

const WHAT_A_MODEL_IS =
  'Give the URL of a model\'s folder, or `bundledModel` after `import { bundledModel } from "dragoman/browser/bundled"`.';

export function absolute(url: string | URL): URL {
  try {
    return new URL(url, globalThis.document?.baseURI ?? location.href);
  } catch {
    throw new DragomanError(`${url} is not a URL. ${WHAT_A_MODEL_IS}`);
  }
}

export function locate(model: string | URL | ModelFiles): Place {
  if (!model) throw new DragomanError(`No model was named. ${WHAT_A_MODEL_IS}`);
  if (typeof model === "string" || model instanceof URL) {
    const folder = absolute(model);
    if (!isModelFile(folder.pathname)) folder.pathname = folder.pathname.replace(/\/*$/, "/");
    folder.hash = "";
    return { url: folder.href };
  }
  const files = Object.fromEntries(Object.entries(model).map(([name, url]) => [name, absolute(url).href]));
  const url = files[firstFileOf({ url: "", files })];
  if (!url)
    throw new DragomanError(`The model's files lack "config.json", or Firefox's "model.*.bin". ${WHAT_A_MODEL_IS}`);
  return { url, files };
}

/** The file that decides whether there is a model, and of which kind. */
export function firstFileOf({ url, files }: Place): string {
  const names = files ? Object.keys(files) : new URL(url).pathname.split("/").slice(-1);
  return names.find(isModelFile) ?? "config.json";
}

/** Otherwise it is on the device, as an extension's own files are. */
export const isOnServer = (url: string): boolean => /^https?:/.test(url);

/** A folder's query, which may hold a version or a token, goes with each of its files. */
export function urlOf({ url, files, shortlist }: Place, file: string): string | undefined {
  if (shortlist && file === "shortlist.bin") return shortlist;
  return files ? files[file] : new URL(file + new URL(url).search, url).href;
}

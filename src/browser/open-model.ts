import { DragomanError, messageOf } from "../base/errors.ts";
import { localeOf } from "../languages/language.ts";
import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { loadSpellers } from "../languages/number-words.ts";
import { type Folder, pathOf } from "../store/folder.ts";
import { readModel } from "../store/read-model.ts";
import { CONFIG_FILE, type OpenOptions, SHORTLIST_FILE, type StoredModel } from "../store/stored-model.ts";
import type { Watchers } from "../worker/messages.ts";
import { blobFolder } from "./blob-folder.ts";
import { type Files, keepFiles, keptFiles } from "./cache.ts";
import { type Absence, type Download, download, isUnchanged, Unreachable } from "./download.ts";
import { firstFileOf, type Place, urlOf } from "./locate.ts";

/** Progress follows these alone. They are nearly all of a model, and a folder's URL tells no total beforehand. */
const isWeights = (file: string): boolean =>
  /\.(safetensors|bin)(\.gz)?$/.test(file) && !/^(shortlist|lex)\./.test(file);

/** A model's files as its reader asks for them: each from the cache if it is unchanged, or else from the server. */
class Fetcher {
  readonly found = new Map<string, Download>();
  private readonly absent = new Map<string, Absence>();

  constructor(
    readonly place: Place,
    private readonly kept: Files,
    private readonly watchers: Watchers,
    /** Then the kept files serve without being checked. */
    private readonly offline: boolean,
  ) {}

  async start(first: string): Promise<void> {
    await this.find(first);
    const absence = this.absent.get(first);
    if (!absence) return;
    throw new DragomanError(
      `There is no model at ${this.place.url}: asked for ${first}, ${absence.answer}. ` +
        "Check the URL, and that the model's folder is among the site's static files (in Vite, under public/). " +
        "One of Firefox's models goes by the URL of its model.*.bin file.",
    );
  }

  async find(file: string): Promise<Blob | undefined> {
    if (!this.found.has(file) && !this.absent.has(file)) {
      const result = await this.fetch(file);
      if ("answer" in result) this.absent.set(file, result);
      else this.found.set(file, result);
      const size = this.found.get(file)?.blob.size;
      if (size && isWeights(file)) this.watchers.onProgress?.({ done: size, total: size });
    }
    return this.found.get(file)?.blob;
  }

  get anyIsNew(): boolean {
    return Array.from(this.found).some(([file, download]) => download !== this.kept.get(file));
  }

  private async fetch(file: string): Promise<Download | Absence> {
    const [url, kept] = [urlOf(this.place, file), this.kept.get(file)];
    if (this.offline || url === undefined) return (url && kept) || { answer: "there is no such file" };
    const { signal, onProgress } = this.watchers;
    if (kept && (await isUnchanged(url, kept, signal))) return kept;
    return download(url, { signal, onProgress: isWeights(file) ? onProgress : undefined });
  }
}

/** So that a translator that has loaded needs no network for plain text. */
function fetchScriptsFor(model: StoredModel): Promise<unknown> {
  const { groups } = new ModelLanguages(statedLanguages(model));
  const spellings = groups.flatMap(({ sources, targets }) => [...sources, ...targets]);
  return loadSpellers(new Set(spellings.map((spelling) => localeOf(spelling)?.language)));
}

async function readFirefoxModel(
  folder: Folder,
  modelFile: string,
  { files }: Place,
  options: OpenOptions,
): Promise<StoredModel> {
  const { readBergamotModel } = await import("../store/bergamot/read.ts");
  return readBergamotModel(
    { folder, modelFile, listed: files && Object.keys(files), name: pathOf(folder, modelFile) },
    options,
  );
}

async function readThrough(fetcher: Fetcher, url: string, options: Watchers & OpenOptions): Promise<StoredModel> {
  const first = firstFileOf(fetcher.place);
  await fetcher.start(first);
  const folder = blobFolder(url.replace(/[^/]*(\?.*)?$/, ""), (file) => fetcher.find(file));
  let model = await (first === CONFIG_FILE
    ? readModel(folder, options)
    : readFirefoxModel(folder, first, fetcher.place, options));
  if (options.shortlist) {
    const [, where, name] = /(.*)\/([^?]*)/.exec(options.shortlist.replace(/\?.*/, "")) ?? [];
    const given = blobFolder(where, () => fetcher.find(SHORTLIST_FILE));
    model = await (await import("../store/shortlist-file.ts")).withShortlist(model, given, name, options);
  }
  await fetchScriptsFor(model);
  return {
    ...model,
    async readWeights(take, wanted) {
      await model.readWeights(take, wanted);
      // Only now are the files known to be whole, and to agree with one another.
      if (fetcher.anyIsNew) {
        await keepFiles(url, fetcher.found).catch((error: unknown) => {
          options.onNotice?.(`The browser did not keep the model, so it will be downloaded again: ${messageOf(error)}`);
        });
      }
      fetcher.found.clear();
    },
  };
}

export async function openModel(
  url = "",
  options: Watchers & Pick<Place, "files" | "shortlist">,
): Promise<StoredModel> {
  const [place, kept] = [{ url, files: options.files, shortlist: options.shortlist }, await keptFiles(url)];
  try {
    return await readThrough(new Fetcher(place, kept, options, false), url, options);
  } catch (error) {
    options.signal?.throwIfAborted();
    if (!(error instanceof Unreachable) || kept.size === 0) throw error;
    options.onNotice?.("The model's server is out of reach. Using the copy that this browser has kept.");
    // From the start, since the files that did come may be those of a newer model.
    return readThrough(new Fetcher(place, kept, options, true), url, options);
  }
}

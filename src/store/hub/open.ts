import { DragomanError } from "../../base/errors.ts";
import { formatSize } from "../../base/wording.ts";
import { licenceOf } from "../../languages/catalogue.ts";
import { spellLicence } from "../../languages/licences.ts";
import { readModel } from "../read-model.ts";
import { CONFIG_FILE, type OpenOptions, type StoredModel } from "../stored-model.ts";
import { ModelCache } from "./cache.ts";
import type { HubModel } from "./client.ts";
import { offlineBy } from "./environment.ts";
import { Unavailable } from "./failures.ts";
import { readSnapshot } from "./snapshot.ts";
import { totalSize } from "./weights.ts";

const MILLISECONDS_FOR_A_QUICK_QUESTION = 3000;

export interface Found {
  /** Of the weights. */
  readonly bytes: number;
  readonly licence?: string;
  readonly isCached: boolean;
}

export interface HubOptions extends OpenOptions {
  /** Called once, before anything is downloaded. */
  readonly onFound: (found: Found) => void;
}

export const describeFound = (name: string, { bytes, licence = "licence unknown" }: Found): string =>
  `${name} (${formatSize(bytes)}, ${licence})`;

/** Loading the HTTP client would slow the start of a cached model. */
const client = () => import("./client.ts");

/** Whether the Hub has any of these files. A model that opens without them must not wait long for the answer. */
async function hasAny(cache: ModelCache, commit: string, files: readonly string[]): Promise<boolean> {
  if (files.length === 0 || offlineBy()) return false;
  const { findOnHub } = await client();
  const signal = AbortSignal.timeout(MILLISECONDS_FOR_A_QUICK_QUESTION);
  const model = await findOnHub(cache.name, commit, { signal }, []).catch(() => undefined);
  if (!model) return false;
  for (const file of files) if (!model.files.has(file)) await cache.markAbsent(commit, file);
  return files.some((file) => model.files.has(file));
}

/** The cached commit is completed if the Hub still has it, so that its files need not be fetched again. */
async function find(name: string, commit: string | undefined, options: OpenOptions): Promise<HubModel> {
  const { findOnHub } = await client();
  return findOnHub(name, commit ?? "main", options).catch((error: unknown) => {
    if (commit && error instanceof Unavailable) return findOnHub(name, "main", options);
    throw error;
  });
}

async function download(cache: ModelCache, model: HubModel, options: HubOptions): Promise<StoredModel> {
  const { name } = cache;
  if (!model.files.has(CONFIG_FILE)) {
    throw new DragomanError(
      `${name} has no ${CONFIG_FILE}, so Dragoman cannot run it. \`dragoman models\` lists some.`,
    );
  }
  const folder = await (await import("./hub-folder.ts")).hubFolder({ ...options, model, cache });
  const licence = model.licence && spellLicence(model.licence);
  options.onFound({ bytes: totalSize(folder.weights), licence: licence ?? licenceOf(name), isCached: false });
  // An abort in the middle of a download is no fault of the file's.
  const stored = await readModel(folder, options).finally(() => options.signal?.throwIfAborted());
  if (licence) await cache.setLicence(licence);
  await cache.setCommit(model.commit);
  return stored;
}

/** A model that is whole in the cache is used without asking the Hub, so it starts at once and never changes unasked. */
export async function openHubModel(name: string, options: HubOptions): Promise<StoredModel> {
  const cache = new ModelCache(name);
  const commit = await cache.commit();
  const snapshot = commit ? await readSnapshot(cache, commit, options) : undefined;
  if (commit && snapshot?.use && !(await hasAny(cache, commit, snapshot.lacking))) {
    options.onFound({ bytes: snapshot.bytes, licence: (await cache.licence()) ?? licenceOf(name), isCached: true });
    return snapshot.use();
  }
  const offline = offlineBy();
  if (!offline) {
    const model = await find(name, commit, options).catch((error: unknown) => {
      if (!snapshot?.refusal || !(error instanceof DragomanError)) throw error;
      throw new DragomanError(`The cached copy will not do: ${snapshot.refusal.message} ${error.message}`);
    });
    return download(cache, model, options);
  }
  throw new DragomanError(
    snapshot?.refusal
      ? `${offline} is set, and the cached copy will not do: ${snapshot.refusal.message}`
      : `There is no folder ${name} here, and no such model in the cache. Check the spelling, or unset ${offline}.`,
  );
}

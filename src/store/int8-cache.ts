/** Keeps a published model's int8 weights on the disk, so that only its first start quantises them. */
import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import { cacheFolder, fingerprint } from "../backends/sources.ts";
import { codeOf } from "../base/errors.ts";
import { UNFINISHED } from "../files/atomic.ts";
import { Layout, type Slot } from "../model/layout.ts";
import type { WeightSource } from "../model/load.ts";
import { openDiskFile } from "./disk-folder.ts";
import type { FileStamp } from "./folder.ts";
import { type OpenOptions, type StoredModel, stoppable } from "./stored-model.ts";
import { readSlots } from "./weights-file.ts";

/** A smaller model is quantised sooner than anyone notices. */
const FEWEST_PARAMETERS = 1_000_000;
const UNUSED_MILLISECONDS = 30 * 24 * 3600_000;
/** A file that has lain half written for this long was left by a process that was killed. */
const ABANDONED_MILLISECONDS = 3600_000;

type Take = Parameters<WeightSource["readWeights"]>[0];

/** The first half of the name says where the model lies, and the second what it is now. */
function nameFor({ config }: StoredModel, stamps: readonly FileStamp[]): string {
  return `${fingerprint(stamps.map(({ path }) => path))}-${fingerprint(stamps, config)}.safetensors`;
}

/** False if the file is missing or damaged, which its checksum shows before any of it is taken. */
async function readKept(path: string, slots: readonly Slot[], take: Take): Promise<boolean> {
  const file = await openDiskFile(path).catch(() => undefined);
  if (!file) return false;
  try {
    const numbers = readSlots(file, slots);
    let next = await numbers.next().catch(() => undefined);
    if (!next) return false;
    for (; !next.done; next = await numbers.next()) take(...next.value);
    await utimes(path, new Date(), new Date()).catch(() => {});
    return true;
  } finally {
    await file.close();
  }
}

/** Removes earlier versions of this model, what was never finished, and what nobody has used for a month. */
async function prune(folder: string, kept: string): Promise<void> {
  const [place] = kept.split("-");
  for (const name of await readdir(folder)) {
    const isOutdated = name.startsWith(place) && !name.startsWith(kept);
    const path = join(folder, name);
    const lifetime = name.endsWith(UNFINISHED) ? ABANDONED_MILLISECONDS : UNUSED_MILLISECONDS;
    if (isOutdated || Date.now() - (await stat(path)).mtimeMs > lifetime) await rm(path, { force: true });
  }
}

async function keep(path: string, model: WeightSource): Promise<void> {
  const temporary = `${path}.${randomUUID()}${UNFINISHED}`; // another process may be making it too
  try {
    await mkdir(dirname(path), { recursive: true });
    await (await import("./model-folder.ts")).saveWeights(temporary, model, "int8");
    await rename(temporary, path);
  } finally {
    await rm(temporary, { force: true });
  }
}

export function withInt8Cache(model: StoredModel, { onNotice, signal }: OpenOptions): StoredModel {
  const { quantizedFrom: stamps } = model;
  if (!stamps) return model;
  const { slots, parameterCount } = new Layout(model.config);
  if (parameterCount < FEWEST_PARAMETERS) return model;
  const [folder, name] = [join(cacheFolder(), "int8"), nameFor(model, stamps)];
  const path = join(folder, name);
  return {
    ...model,
    async readWeights(take, wanted) {
      if (wanted !== "int8") return model.readWeights(take, wanted);
      const wasKept = await readKept(path, slots, take);
      await prune(folder, name).catch(() => {});
      if (wasKept) return;
      await keep(path, stoppable(model, signal)).catch((error: unknown) => {
        if (signal?.aborted || codeOf(error) === undefined) throw error;
        onNotice?.(
          `${folder} cannot be written (${codeOf(error)}), so every start will quantise ${model.name} again. Name another folder in DRAGOMAN_CACHE.`,
        );
      });
      if (!(await readKept(path, slots, take))) await model.readWeights(take, wanted);
    },
  };
}

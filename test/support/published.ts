/** A small Marian model, published on the stand-in for the Hub. */
import { join } from "node:path";
import { expect } from "vitest";
import { openModel } from "../../src/store/open.ts";
import { COMMIT, filesIn, type Repository, startHub } from "./hub.ts";
import { marianFolder } from "./marian.ts";
import { parametersOf } from "./parameters.ts";

export const NAME = "someone/opus-mt";
export const WEIGHTS = "model.safetensors";

export async function publish({ files, ...rest }: Partial<Repository> = {}, folder = marianFolder()) {
  const others = { "pytorch_model.bin": Buffer.from("unused"), "README.md": Buffer.from("unused") };
  const hub = await startHub({ [NAME]: { files: { ...filesIn(folder), ...others, ...files }, ...rest } });
  const cache = join(hub.home, "hub", "models--someone--opus-mt");
  return Object.assign(hub, { cache, snapshot: join(cache, "snapshots", COMMIT) });
}

/** Leaves out the warning that the small model's short vocabulary earns. */
export async function openWithNotices(name: string | undefined, options = {}) {
  const notices: string[] = [];
  const model = await openModel(name, { ...options, onNotice: (line) => notices.push(line) });
  return { model, notices: notices.filter((line) => !line.includes("vocab.json lacks")) };
}

/** Opens it by its name, and compares it with the original. Gives the notices. */
export async function expectWhole(): Promise<string[]> {
  const { model: fetched, notices } = await openWithNotices(NAME);
  const local = await openModel(marianFolder());
  expect(fetched).toMatchObject({ name: NAME, search: local.search, languages: local.languages });
  expect(await parametersOf(fetched)).toEqual(await parametersOf(local));
  return notices;
}

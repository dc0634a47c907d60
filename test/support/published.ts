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

/** Opens it by its name, and compares it with the original. Gives the notices. */
export async function expectWhole(): Promise<string[]> {
  const notices: string[] = [];
  const fetched = await openModel(NAME, { onNotice: (line) => notices.push(line) });
  const local = await openModel(marianFolder());
  expect(fetched).toMatchObject({ name: NAME, search: local.search, languages: local.languages });
  expect(await parametersOf(fetched)).toEqual(await parametersOf(local));
  return notices;
}

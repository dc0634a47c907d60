/** Writes a model with a page that runs it on the visitor's device, as files for any static host. */

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_FOLDER } from "../backends/sources.ts";
import { DragomanError } from "../base/errors.ts";
import { jsonText } from "../files/json.ts";
import { statedLanguages } from "../languages/model-languages.ts";
import { saveOwnModel } from "./model-folder.ts";
import { BUNDLED_NAME, type StoredModel } from "./stored-model.ts";
import type { StoredPrecision } from "./weights-file.ts";

/** scripts/build-page.ts fills it from web/. */
export const DEVICE_PAGE_FOLDER = join(PACKAGE_FOLDER, "dist", "page", "device");

/** Netlify and Cloudflare Pages read this. A page that is isolated so may use threads. */
const HEADERS = `/*
  Cross-Origin-Opener-Policy: same-origin
  Cross-Origin-Embedder-Policy: require-corp
`;

async function copyBuilt(from: string, to: string, isWanted = (_name: string): boolean => true): Promise<void> {
  const entries = await readdir(from, { withFileTypes: true }).catch(() => {
    throw new DragomanError(`${from} is missing; run \`npm run build\`.`);
  });
  await mkdir(to, { recursive: true });
  // Not `cp`, which would keep the modes of a read-only install.
  for (const entry of entries.filter(({ name }) => isWanted(name))) {
    const [original, copy] = [from, to].map((folder) => join(folder, entry.name));
    await (entry.isDirectory() ? copyBuilt(original, copy) : writeFile(copy, await readFile(original)));
  }
}

export async function saveWebFolder(path: string, model: StoredModel, precision: StoredPrecision): Promise<void> {
  await copyBuilt(DEVICE_PAGE_FOLDER, path);
  // The workers and what they fetch. The library's entry points and their parts are not needed, since the page has its
  // own, nor are the readers of PyTorch's and Firefox's files.
  await copyBuilt(
    join(PACKAGE_FOLDER, "dist", "bundle"),
    path,
    (name) => !/^(index|bundled|files|parts|zip|bergamot)\b/.test(name),
  );
  await writeFile(join(path, "_headers"), HEADERS);
  // Not its name, which may be a path on this machine.
  const stated = { ...statedLanguages(model), name: undefined, isBundled: model.name === BUNDLED_NAME };
  await writeFile(join(path, "languages.json"), jsonText(stated));
  await mkdir(join(path, "model"));
  await saveOwnModel(join(path, "model"), model, precision);
}

/** Writes a model with a page that runs it on the visitor's device, as files for any static host. */

import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_FOLDER } from "../backends/sources.ts";
import { DragomanError } from "../base/errors.ts";
import { jsonText } from "../files/json.ts";
import { statedLanguages } from "../languages/model-languages.ts";
import { saveOwnModel } from "./model-folder.ts";
import type { StoredModel } from "./stored-model.ts";
import type { StoredPrecision } from "./weights-file.ts";

/** scripts/build-page.ts fills it from web/. */
export const DEVICE_PAGE_FOLDER = join(PACKAGE_FOLDER, "dist", "page", "device");

/** Netlify and Cloudflare Pages read this. A page that is isolated so may use threads. */
const HEADERS = `/*
  Cross-Origin-Opener-Policy: same-origin
  Cross-Origin-Embedder-Policy: require-corp
`;

async function copyBuilt(from: string, to: string, isWanted: (name: string) => boolean): Promise<void> {
  const names = await readdir(from).catch(() => {
    throw new DragomanError(`${from} is missing; run \`npm run build\`.`);
  });
  // Not `cp`, which would keep the modes of a read-only install.
  for (const name of names.filter(isWanted)) await writeFile(join(to, name), await readFile(join(from, name)));
}

export async function saveWebFolder(path: string, model: StoredModel, precision: StoredPrecision): Promise<void> {
  await copyBuilt(DEVICE_PAGE_FOLDER, path, () => true);
  // The workers and the WebAssembly. The library's entry points are not needed, since the page has its own,
  // nor is the reader of PyTorch's files.
  await copyBuilt(join(PACKAGE_FOLDER, "dist", "bundle"), path, (name) => !/^(index|bundled|zip)\./.test(name));
  await writeFile(join(path, "_headers"), HEADERS);
  // Not its name, which may be a path on this machine.
  await writeFile(join(path, "languages.json"), jsonText({ ...statedLanguages(model), name: undefined }));
  await mkdir(join(path, "model"));
  await saveOwnModel(join(path, "model"), model, precision);
}

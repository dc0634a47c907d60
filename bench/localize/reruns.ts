/** The time of a run that has nothing to do: for each file, for all of them, and for 50 copies of the pages. */

import { copyFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DragomanError } from "../../src/base/errors.ts";
import { localize } from "../../src/localize/localize.ts";
import { shouting } from "../../test/support/shouting.ts";
import { median } from "../quantile.ts";
import { contentsOf, projectOf, runLocalize, type Setup } from "./setup.ts";

const ROUNDS = 3;
const COPIES = 50;

async function time(label: string, project: string, setup: Setup): Promise<void> {
  // A run would fail, were it to load this.
  const model = "./no-such-model";
  process.chdir(project);
  await localize("en", { out: "{lang}/{path}", target: setup.target, model, translator: shouting() });
  process.chdir(dirname(setup.folder));
  const before = contentsOf(project);
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { seconds, said } = await runLocalize(project, { ...setup, model });
    if (said.includes(model)) throw new DragomanError(`${label}: a model was wanted.\n${said}`);
    times.push(seconds);
  }
  if (!isDeepStrictEqual(contentsOf(project), before)) throw new DragomanError(`${label}: a byte has changed.`);
  console.log(`${label}: ${median(times).toFixed(2)} s`);
}

export async function reruns(setup: Setup): Promise<void> {
  for (const file of setup.files) await time(basename(file), projectOf(setup, basename(file), [file]), setup);
  await time("All of them", projectOf(setup, "all", setup.files), setup);
  const pages = setup.files.filter((file) => /\.mdx?$/.test(file));
  const site = projectOf(setup, "site", []);
  for (let i = 0; i < COPIES; i++)
    for (const page of pages) copyFileSync(page, join(site, "en", `${i}-${basename(page)}`));
  if (pages.length > 0) await time(`${COPIES * pages.length} pages`, site, setup);
}

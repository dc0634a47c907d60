/** Kills runs at random moments. Every file must stay whole, and the end must be that of a run that was left alone. */
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DragomanError } from "../../src/base/errors.ts";
import { Random } from "../../src/base/random.ts";
import { localize } from "../../src/localize/localize.ts";
import { shouting } from "../../test/support/shouting.ts";
import { contentsOf, correct, projectOf, runLocalize, type Setup, textsAt } from "./setup.ts";

const KILLS = 20;

/** People have corrected each file, and all that a machine wrote is stale. */
async function prepare(setup: Setup): Promise<string> {
  const { files, target } = setup;
  const project = projectOf(setup, "start", files);
  const lock = join(project, "dragoman.lock");
  const options = { target, out: join(project, "{lang}/{path}"), lock, translator: shouting() };
  await localize(join(project, "en"), options);
  for (const file of files) await correct(join(project, target, basename(file)), target, "Mensch", 0.5);
  await localize(join(project, "en"), options);
  writeFileSync(lock, readFileSync(lock, "utf8").replace(/"[\w-]{8}"(,"[\w?-]{8,9}"\])$/gm, '"changed"$1'));
  return project;
}

export async function kills(setup: Setup): Promise<void> {
  const { files, target, folder } = setup;
  const start = await prepare(setup);
  const copy = (name: string): string => {
    cpSync(start, join(folder, name), { recursive: true });
    return join(folder, name);
  };
  const whole = copy("whole");
  const { seconds } = await runLocalize(whole, setup);
  if (isDeepStrictEqual(contentsOf(whole), contentsOf(start))) throw new DragomanError("The run had nothing to do.");

  const random = new Random(1);
  const counts = { kills: 0, withWork: 0, runs: 0 };
  while (counts.kills < KILLS) {
    const project = copy(`run-${++counts.runs}`);
    while ((await runLocalize(project, setup, counts.kills < KILLS ? random.next() * seconds : undefined)).wasKilled) {
      counts.kills++;
      const journal = join(project, "dragoman.journal");
      if (existsSync(journal) && readFileSync(journal).length > 0) counts.withWork++;
      for (const output of files.map((file) => join(project, target, basename(file)))) {
        const texts = [...(await textsAt(output, target)).values()];
        if (!texts.some((text) => text.includes("Mensch"))) throw new DragomanError(`${output} lost a person's text.`);
      }
    }
    const [own, wanted] = [project, whole].map(contentsOf);
    const differing = Object.keys({ ...own, ...wanted }).filter((name) => own[name] !== wanted[name]);
    if (differing.length > 0)
      throw new DragomanError(`Run ${counts.runs} ended with other bytes in ${differing.join(", ")}.`);
  }
  console.log(
    `${counts.kills} kills, ${counts.withWork} of them with work to keep, over ${counts.runs} runs: all ended with the same bytes.`,
  );
}

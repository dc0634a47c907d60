/** A person's correction and an edit of the source, in each file. A stand-in translates, so no model is needed. */
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { lacking } from "../../src/formats/codes.ts";
import { localize } from "../../src/localize/localize.ts";
import { shouting } from "../../test/support/shouting.ts";
import { contentsOf, correct, editSource, projectOf, type Setup, textsAt } from "./setup.ts";

export async function edits(setup: Setup): Promise<void> {
  const { target } = setup;
  console.log(
    "File: strings; whether a second run changes nothing; strings that one edit changes; whether a correction stays",
  );
  for (const file of setup.files) {
    const project = projectOf(setup, basename(file), [file]);
    const [source, output] = ["en", target].map((language) => join(project, language, basename(file)));
    async function run(): Promise<number> {
      // Without the cache, every run judges the file anew.
      rmSync(join(setup.folder, "cache"), { recursive: true, force: true });
      let asked = 0;
      const translator = shouting(({ length }) => {
        asked += length;
      });
      const { files } = await localize(source, {
        target,
        out: output,
        lock: join(project, "dragoman.lock"),
        translator,
        onNotice: console.log,
      });
      if (files[0].error) console.log(files[0].error);
      return asked;
    }
    await run();
    const before = contentsOf(project);
    const isSettled = (await run()) === 0 && isDeepStrictEqual(contentsOf(project), before);

    await correct(output, target, "Mensch", 0);
    const old = [...(await textsAt(output, target)).values()];
    const isEdited = await editSource(source);
    const asked = await run();
    const texts = [...(await textsAt(output, target)).values()];
    const [changed, stays] = [lacking(texts, old).length, texts.some((text) => text.includes("Mensch"))];
    console.log(
      `${basename(file)}: ${texts.length}; ${isSettled}; ${isEdited ? changed : "none was edited"}; ${stays}`,
    );
    if (!isSettled || !stays || changed !== Number(isEdited) || asked > 1) process.exitCode = 1;
  }
}

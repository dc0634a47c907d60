/** Real files through `dragoman translate`, with a real model: what their own tools say, and what was lost. */
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import type { Format } from "../../src/formats/format.ts";
import { formatOf, loadFormat } from "../../src/formats/registry.ts";
import { chrf } from "../../src/metrics/chrf.ts";
import { Translator } from "../../src/translate/translator.ts";
import { BUILT_COMMAND, FILE_FLAGS } from "../file-flags.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { type Comparison, compare, stringsOf } from "./compare.ts";
import { JUDGES, report } from "./judges.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: FILE_FLAGS,
});
const { model, target, beam, threads, out = mkdtempSync(join(tmpdir(), "dragoman-formats-")) } = flags;
const GERMAN: Record<string, string> = { "i18next.en.json": "i18next.de.json", "allauth.en.po": "allauth.de.po" };
const documentPath = (name: string): string => join(DATA_FOLDER, "documents", name);

/** Against a person's German, beside the same strings given as plain text. */
async function quality(format: Format, { pairs }: Comparison, german: string): Promise<string> {
  const references = stringsOf(format, readFileSync(documentPath(german)), target);
  const known = pairs.filter(({ key }) => references.get(key));
  const translator = await Translator.load(model, { threads: Number(threads) });
  const plain = await translator.translate(
    known.map(({ source }) => source),
    { target, beam: Number(beam) },
  );
  await translator.dispose();
  const [asFile, asText] = [known, plain].map((each) =>
    chrf(
      each.map(({ text }) => text ?? ""),
      known.map(({ key }) => references.get(key) as string),
    ).score.toFixed(2),
  );
  const kept = known.filter(({ key, source }) => references.get(key) === source).length;
  return `chrF ${asFile} as a file, and ${asText} as plain text, on ${known.length} strings, of which the person kept ${kept}`;
}

mkdirSync(out, { recursive: true });
for (const name of positionals.length > 0 ? positionals : Object.keys(JUDGES)) {
  const [source, output] = [documentPath(name), join(out, name)];
  const settings = ["--model", model, "--target", target, "--beam", beam, "--threads", threads, "--out", output];
  const run = spawnSync(process.execPath, [BUILT_COMMAND, "translate", source, ...settings], {
    encoding: "utf8",
  });
  console.log(name);
  report("dragoman translate", run.status === 0 ? [] : run.stderr.trim().split("\n").slice(-5));

  const judge = JUDGES[name];
  const lacks = judge?.lacks?.();
  if (lacks) console.log(`  ${judge?.name}: SKIPPED. Install ${lacks}.`);
  else if (judge)
    report(judge.name, await judge.faults({ source, output, target, scratch: mkdtempSync(join(out, "judge-")) }));

  const format = await loadFormat(formatOf(name, readFileSync(source)));
  if (format.layout === "running") continue;
  const comparison = compare(format, readFileSync(source), readFileSync(output), target);
  const { faults, withWords, unchanged } = comparison;
  report("keys and placeholders", faults);
  const share = (100 * (1 - unchanged.length / Math.max(withWords, 1))).toFixed(1);
  console.log(`  ${share}% of ${withWords} strings with words changed. Not: ${unchanged.join(" | ")}`);
  if (target === "de" && GERMAN[name]) console.log(`  ${await quality(format, comparison, GERMAN[name])}`);
}
console.log(`The translations are in ${out}.`);

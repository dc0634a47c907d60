/** Real pages and subtitles through a real model: what was lost, and how much was translated. */
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { translateFile } from "../../src/formats/translate-file.ts";
import { Translator } from "../../src/translate/translator.ts";
import { DATA_FOLDER } from "../workloads.ts";
import { faultsOf, PROSE_FILES } from "./judge.ts";

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string", default: "google-t5/t5-small" },
    target: { type: "string", default: "de" },
    threads: { type: "string", default: "2" },
    out: { type: "string" },
  },
});
const { model, target, threads, out = mkdtempSync(join(tmpdir(), "dragoman-prose-")) } = flags;
const paths = positionals.length > 0 ? positionals : PROSE_FILES.map((name) => join(DATA_FOLDER, "documents", name));
const translator = await Translator.load(model, { target, threads: Number(threads) });
const squeezed = (text: string): string => text.replace(/\s+/g, " ");

mkdirSync(out, { recursive: true });
for (const path of paths) {
  const [name, file] = [basename(path), readFileSync(path)];
  const { bytes, strings, leftOut } = await translateFile(translator, file, { name });
  writeFileSync(join(out, name), bytes);
  const faults = await faultsOf(name, new TextDecoder().decode(file), new TextDecoder().decode(bytes));
  const same = [...strings.filter(({ source, text }) => squeezed(source) === squeezed(text)), ...leftOut];
  const total = strings.length + leftOut.length;
  console.log(`${name}: ${faults.length} faults. ${total - same.length} of ${total} strings with words changed.`);
  for (const line of [...faults, ...same.map(({ source }) => `Unchanged: ${squeezed(source)}`)]) {
    console.log(`  ${line.slice(0, 200)}`);
  }
  if (faults.length > 0) process.exitCode = 1;
}
await translator.dispose();
console.log(`The translations are in ${out}.`);

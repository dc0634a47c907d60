/** `translate` for a file that has a format. */
import { counted } from "../base/wording.ts";
import { nameOf } from "../files/bytes.ts";
import { describePlace, translateFile } from "../formats/translate-file.ts";
import { print } from "./terminal.ts";
import type { Job } from "./translate-lines.ts";

/** With `json`, the file goes only to `write`, and one object for each of its strings to standard output. */
export async function translateWhole(job: Job, bytes: Uint8Array, format: string, writesFile: boolean): Promise<void> {
  const { translator, input, progress } = job;
  const { split, attention, alternatives, ...options } = job.options;
  const name = nameOf(input);
  const { strings, warnings, leftOut, ...file } = await translateFile(translator, bytes, {
    ...{ ...options, name, format },
    onProgress: (done) => progress.show(name, "strings", done),
  });
  progress.clear();
  if (writesFile) await job.write(file.bytes);
  if (job.json) await print([...strings, ...leftOut].map((each) => `${JSON.stringify(each)}\n`).join(""));

  for (const string of strings) {
    for (const { message } of string.warnings) progress.say(`warning: ${describePlace(name, string)}: ${message}`);
  }
  for (const { kind, message } of warnings) if (kind === "unchanged") progress.say(`warning: ${name}: ${message}`);
  for (const string of leftOut) progress.say(`error: ${describePlace(name, string)}: ${string.message}`);
  if (leftOut.length === 0) return;
  progress.say(`error: ${counted(leftOut.length, "string")} could not be translated, and must be done by hand.`);
  process.exitCode = 1;
}

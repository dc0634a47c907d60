/**
 * `npm run bench:distill -- TEXT [LINES]`: all that comes before training, on LINES lines of real text and on ten times as
 * many. A stand-in teacher answers at once, since a real one's time would hide everything else.
 */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DragomanError } from "../../src/base/errors.ts";
import { counted } from "../../src/base/wording.ts";
import { writeLines } from "../../src/distill/working-files.ts";
import { readLines } from "../../src/files/lines.ts";
import { inScratchFolder } from "../scratch.ts";
import type { Measures } from "./prepare.ts";

const MOST_RATIO = 11;
/** A heap of this size must do, however long the text. */
const HEAP_MIB = 128;

const [text, given = "10000"] = process.argv.slice(2);
const lines = Number(given);

/** The shorter text takes every tenth line of the longer, so that the two are of one kind. */
async function* linesOfText(every: number): AsyncGenerator<string[]> {
  let read = 0;
  for await (const batch of readLines(text)) {
    yield batch.filter(() => read++ < 10 * lines && read % every === 0);
    if (read >= 10 * lines) return;
  }
  throw new DragomanError(`${text} has only ${counted(read, "line")}. Give a longer text, or fewer lines.`);
}

await inScratchFolder(async (folder) => {
  if (text === undefined || !(lines >= 1))
    throw new DragomanError("Name a file of English text, and perhaps a number of lines.");
  const times: number[] = [];
  for (const every of [10, 1]) {
    const path = join(folder, `${every}.txt`);
    const { bytes } = await writeLines(path, linesOfText(every));
    const program = fileURLToPath(new URL("prepare.ts", import.meta.url));
    const flags = ["--import", "tsx", `--max-old-space-size=${HEAP_MIB}`];
    const printed = execFileSync(process.execPath, [...flags, program, path, `${path}.out`], { encoding: "utf8" });
    const { sentences, seconds, peakMiB }: Measures = JSON.parse(printed);
    times.push(seconds);
    console.log(
      `${(bytes / 1e6).toFixed(1)} MB, ${counted(sentences, "sentence")}: ${seconds.toFixed(1)} s of CPU, ${peakMiB} MiB at the peak`,
    );
  }
  const ratio = times[1] / times[0];
  console.log(`Ten times the text takes ${ratio.toFixed(1)} times as long, within a heap of ${HEAP_MIB} MiB.`);
  if (ratio > MOST_RATIO) throw new DragomanError(`That is more than ${MOST_RATIO} times.`);
});

/** One measurement, in a process of its own, so that the peak of memory is its own too. */
import { mkdirSync } from "node:fs";
import { prepareRound } from "../../src/distill/distill.ts";
import { jobOf } from "../../src/distill/job.ts";
import { backwards, standInTeacher } from "../../test/support/teacher.ts";

export interface Measures {
  readonly sentences: number;
  readonly seconds: number;
  readonly peakMiB: number;
}

const [text, out] = process.argv.slice(2);
mkdirSync(out);
const start = process.cpuUsage();
const { round } = await prepareRound(jobOf({ text, out, pair: "en-de", teacher: standInTeacher(backwards) }));
const { user, system } = process.cpuUsage(start);
const measures: Measures = {
  sentences: round.counts.translated,
  seconds: (user + system) / 1e6,
  peakMiB: Math.round(process.resourceUsage().maxRSS / 1024),
};
console.log(JSON.stringify(measures));

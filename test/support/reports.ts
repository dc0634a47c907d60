import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ReportData } from "../../src/report/data.ts";

/** Text that would end the page's JSON, start a comment, run, or turn the line round, if it were not kept as text. */
export const AWKWARD_PAIRS = [
  ["</script><script>document.title='ran'</script>", '<img src=x onerror="alert(1)">'],
  ["<!-- <script> \"double\" 'single' &amp; $& `x`", "]]> --> \\u003c"],
  ["שלום, עולם!", "مرحبا بالعالم!"],
] as const;

export const reportOf = (run: string): string => readFileSync(join(run, "report.html"), "utf8");

export const reportDataOf = (run: string): ReportData =>
  JSON.parse(/<script type="application\/json"[^>]*>(.*?)<\/script>/s.exec(reportOf(run))?.[1] ?? "");

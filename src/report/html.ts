/** The page as one file. Its script and style are bundled from ./page by scripts/build-report.ts. */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_FOLDER } from "../backends/sources.ts";
import { DragomanError } from "../base/errors.ts";
import { DATA_ID, type ReportData } from "./data.ts";

export const BUNDLE_FOLDER = join(PACKAGE_FOLDER, "dist", "report", "bundle");

function readBundled(name: string): Promise<string> {
  const path = join(BUNDLE_FOLDER, name);
  return readFile(path, "utf8").catch(() => {
    throw new DragomanError(`${path} is missing; run \`npm run build\`.`);
  });
}

const allowed = (code: string): string => `'sha256-${createHash("sha256").update(code).digest("base64")}'`;

/** Whatever comes from the user stands in the JSON alone, where no "<" can end the element or start a comment. */
export async function htmlOf(data: ReportData): Promise<string> {
  const [script, style] = await Promise.all(["main.js", "style.css"].map(readBundled));
  const policy = [
    ...["default-src 'none'", `script-src ${allowed(script)}`, `style-src ${allowed(style)}`],
    ...["base-uri 'none'", "form-action 'none'", "require-trusted-types-for 'script'"],
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dragoman run</title>
<style>${style}</style>
<body>
<noscript>This report is drawn by a script. The same figures are in log.jsonl.</noscript>
<script type="application/json" id="${DATA_ID}">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</html>
`;
}

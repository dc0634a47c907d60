import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import type { Format, Span } from "../../src/formats/format.ts";
import { formatOf, loadFormat } from "../../src/formats/registry.ts";
import { readingOf } from "../../src/localize/plan.ts";

export interface Setup {
  readonly files: readonly string[];
  /** By default the bundled one. */
  readonly model?: string;
  readonly target: string;
  readonly threads: string;
  readonly megabytes: number;
  /** Empty, and removed at the end. */
  readonly folder: string;
}

export const MAIN = join(PACKAGE_FOLDER, "dist/cli/main.js");

/** A project whose sources are in en/. */
export function projectOf({ folder }: Setup, name: string, files: readonly string[]): string {
  mkdirSync(join(folder, name, "en"), { recursive: true });
  for (const file of files) writeFileSync(join(folder, name, "en", basename(file)), readFileSync(file));
  return join(folder, name);
}

export async function runLocalize(cwd: string, { model, target, threads }: Setup, killAfterSeconds?: number) {
  const flags = [
    "--target",
    target,
    "--out",
    "{lang}/{path}",
    "--threads",
    threads,
    ...(model ? ["--model", model] : []),
  ];
  const started = performance.now();
  const child = spawn(process.execPath, [MAIN, "localize", "en", ...flags], {
    ...{ cwd, stdio: ["ignore", "ignore", "pipe"], killSignal: "SIGKILL" },
    timeout: killAfterSeconds && Math.ceil(1000 * killAfterSeconds),
  });
  const [said, [, signal]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  return { said, wasKilled: signal !== null, seconds: (performance.now() - started) / 1000 };
}

export const contentsOf = (folder: string): Record<string, string> =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), "latin1")]),
  );

export const formatAt = (path: string): Promise<Format> => loadFormat(formatOf(path, readFileSync(path)));

/** A translation's texts by their keys. */
export async function textsAt(path: string, target: string): Promise<Map<string, string>> {
  const format = await formatAt(path);
  const spans = format.spans(readFileSync(path), format.layout === "bilingual" ? target : undefined);
  return new Map(
    spans.map(({ key, text, translation }) => [
      key,
      readingOf(format.layout === "bilingual" ? (translation?.text ?? []) : text),
    ]),
  );
}

/** Puts a word before one of a translation's strings, as a person might. `share` says how far into the file. */
export async function correct(path: string, target: string, word: string, share: number): Promise<void> {
  const [format, bytes] = [await formatAt(path), readFileSync(path)];
  const language = format.layout === "bilingual" ? target : undefined;
  const textOf = (span: Span) => (language ? (span.translation?.text ?? []) : span.text);
  const spans = format.spans(bytes, language).filter((span) => /^\p{L}+ /u.test(readingOf(textOf(span))));
  const span = spans[Math.floor(share * spans.length)];
  writeFileSync(
    path,
    format.splice(bytes, [{ key: span.key, text: [`${word} `, ...textOf(span)], isReviewed: true }], language),
  );
}

/** Changes one source string that stands once. False if none was found. */
export async function editSource(path: string): Promise<boolean> {
  const [format, bytes] = [await formatAt(path), readFileSync(path)];
  const spans = format
    .spans(bytes)
    .filter(({ text, key }) => /^\p{Lu}[a-z]* [a-z ]{9}/u.test(readingOf(text)) && !/(one|other|\])$/.test(key));
  for (const { key, text } of spans.slice(spans.length >> 1)) {
    if (format.layout !== "bilingual") writeFileSync(path, format.splice(bytes, [{ key, text: ["Today ", ...text] }]));
    else {
      const parts = bytes.toString().split(readingOf(text));
      if (parts.length !== 2) continue;
      writeFileSync(path, parts.join(`Today ${readingOf(text)}`));
    }
    return true;
  }
  return false;
}

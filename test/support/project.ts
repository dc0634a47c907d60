/** A project in a scratch folder, and a translator whose work is plain to see. */
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import type { Passage } from "../../src/formats/format.ts";
import type { PassageTranslator } from "../../src/formats/translate-spans.ts";
import { localize } from "../../src/localize/localize.ts";
import type { LocalizeOptions } from "../../src/localize/options.ts";
import { writeRich } from "../../src/text/rich.ts";
import { scratchFolder } from "./folders.ts";

const shout = (words: string): string =>
  words.replace(/\{+[^{}]*\}+|%\S+|(\p{L}+)/gu, (all, word) => word?.toUpperCase() ?? all);

/** It writes capitals. It is unsure of a text with "maybe", and loses the codes of one with "lossy". */
export function shouting(onAsked: (texts: string[]) => void = () => {}): PassageTranslator {
  return {
    async translatePassages(inputs) {
      const texts = inputs.map((input: string | Passage) => (typeof input === "string" ? [input] : input.text));
      onAsked(texts.map((text) => writeRich(text)));
      return texts.map((text) => {
        const written = writeRich(text);
        const kept = text.filter((part) => typeof part === "string" || !written.includes("lossy"));
        const parts = kept.map((part) => (typeof part === "string" ? shout(part) : part));
        const confidence = 0.9 / 2 ** (written.split("maybe").length - 1);
        return { text: writeRich(parts), parts, score: 0, confidence, warnings: [], alternatives: [], sentences: [] };
      });
    },
  };
}

export function project(files: Record<string, string | Uint8Array>, sources = "", out?: string) {
  const folder = scratchFolder();
  const path = (name: string): string => join(folder, name);
  const read = (name: string): string => readFileSync(path(name), "utf8");
  function write(name: string, contents: string | Uint8Array): void {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), contents);
  }
  for (const [name, contents] of Object.entries(files)) write(name, contents);

  const snapshot = (): Record<string, string> =>
    Object.fromEntries(
      readdirSync(folder, { recursive: true, encoding: "utf8" })
        .filter((name) => statSync(path(name)).isFile())
        .map((name) => [name, readFileSync(path(name), "latin1")]),
    );

  async function run(options: Partial<LocalizeOptions> = {}) {
    const [asked, notices]: string[][] = [[], []];
    const result = await localize(sources.split(" ").map(path), {
      ...{ target: "de", out: out && path(out), lock: path("dragoman.lock") },
      translator: shouting((texts) => asked.push(...texts)),
      onNotice: (notice) => notices.push(notice),
      ...options,
    });
    const found = result.files.flatMap(({ findings }) =>
      findings.map(({ kind, key, line }) => `${kind} ${key ?? line}`),
    );
    return { ...result, asked: asked.sort(), notices, found };
  }

  return {
    ...{ folder, path, read, write, snapshot, run },
    has: (name: string): boolean => existsSync(path(name)),
    edit(name: string, old: string | RegExp, text: string): void {
      const edited = read(name).replace(old, text);
      expect(edited).not.toBe(read(name));
      write(name, edited);
    },
    /** A run, after which another has nothing to do. */
    async settle(options: Partial<LocalizeOptions> = {}) {
      const result = await run(options);
      expect(result.files.flatMap(({ error }) => error ?? [])).toEqual([]);
      const before = snapshot();
      const again = await run({ ...options, redo: false });
      expect([again.asked, snapshot()]).toEqual([[], before]);
      expect(again.files.filter(({ state }) => state !== "unchanged")).toEqual([]);
      return result;
    },
  };
}

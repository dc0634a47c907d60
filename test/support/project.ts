/** A project in a scratch folder. */
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, vi } from "vitest";
import { localize } from "../../src/localize/localize.ts";
import type { LocalizeOptions } from "../../src/localize/options.ts";
import { scratchFolder } from "./folders.ts";
import { shouting } from "./shouting.ts";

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

  /** By default it has no cache, so that it judges every file. */
  async function run(options: Partial<LocalizeOptions> = {}, cache = scratchFolder()) {
    vi.stubEnv("DRAGOMAN_CACHE", cache);
    const [asked, notices]: string[][] = [[], []];
    const result = await localize(sources.split(" ").map(path), {
      ...{ target: "de", out: out && path(out), lock: path("dragoman.lock") },
      translator: shouting((texts) => asked.push(...texts)),
      onNotice: (notice) => notices.push(notice),
      ...options,
    }).finally(() => vi.unstubAllEnvs());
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

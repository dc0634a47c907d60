import { execFileSync } from "node:child_process";
import { renameSync, symlinkSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { project } from "../../test/support/project.ts";
import { shouting } from "../../test/support/shouting.ts";
import { plain } from "../formats/plain.ts";
import { localize } from "./localize.ts";

const renaming = vi.hoisted(() => ({ watch: (): void => {} }));
vi.mock("node:fs/promises", async (original) => {
  const real = await original<typeof import("node:fs/promises")>();
  async function rename(from: string, to: string): Promise<void> {
    renaming.watch();
    await real.rename(from, to);
    renaming.watch();
  }
  return { ...real, rename };
});

// The real one takes longer to import than all these tests take to run.
vi.mock("../translate/translator.ts", async () => {
  const { DragomanError } = await import("../base/errors.ts");
  return { Translator: { load: (model: string) => Promise.reject(new DragomanError(`${model} does not exist.`)) } };
});

const json = (strings: object): string => `${JSON.stringify(strings, null, 2)}\n`;
const STRINGS = { a: "One thing", b: "Two things", c: "Three things", d: "Four things", e: "Five things" };
const app = (files = {}) => project({ "en.json": json(STRINGS), ...files }, "en.json", "{lang}.json");
const NO_MODEL = { translator: undefined, model: "./no-such-model" };

describe("a check", () => {
  test("names what is missing, stale and gone, and neither writes nor loads a model", async () => {
    const { run, write, snapshot } = app();
    const check = async (options = {}) => {
      const before = snapshot();
      const result = await run({ ...NO_MODEL, check: true, ...options });
      expect(snapshot()).toEqual(before);
      return result;
    };
    expect((await check()).found).toHaveLength(5);
    await run();
    expect((await check()).ok).toBe(true);
    expect((await check({ target: "de,fr" })).ok).toBe(false);
    write("en.json", json({ ...STRINGS, b: "Other", c: undefined, f: "New" }));
    expect(await check()).toMatchObject({ ok: false, found: ["stale b", "missing f", "gone c"] });
    write("de.json", '{\n  "a": "b",,\n}');
    expect(await check()).toMatchObject({
      ok: false,
      files: [{ error: expect.stringMatching(/de\.json, line 2, column 12/) }],
    });
  });

  test("passes after git has changed every line end", async () => {
    const site = project(
      { "en/a.md": "# Title\n\nOne wrapped\nsentence.\n\n```\ncode\n```\n", "en/b.json": json(STRINGS) },
      "en",
      "{lang}/{path}",
    );
    await site.run();
    for (const [name, text] of Object.entries(site.snapshot())) site.write(name, text.replaceAll("\n", "\r\n"));
    const before = site.snapshot();
    expect([(await site.run({ check: true })).ok, (await site.run()).asked, site.snapshot()]).toEqual([
      true,
      [],
      before,
    ]);
  });
});

test("a model is loaded only for a string that needs one", async () => {
  const { run, edit } = app();
  await run();
  expect((await run(NO_MODEL)).ok).toBe(true);
  edit("en.json", '"a"', '"renamed"');
  expect((await run(NO_MODEL)).ok).toBe(true);
  edit("en.json", "One", "Some");
  expect((await run(NO_MODEL)).files[0].error).toContain("no-such-model");
});

test("what people translated is a memory for the other files, and comes before a named one", async () => {
  const files = {
    ...{ "en/a.json": json({ a: "Save 3 files" }), "de/a.json": json({ a: "3 Dateien sichern" }) },
    ...{
      "en/b.json": json({ b: "Save 5 files.", c: "Hello", d: "New" }),
      "de.tsv": "Hello\tHallo\nSave 3 files\tFalsch 3\n",
    },
  };
  const { run, read, path } = project(files, "en", "{lang}/{path}");
  const result = await run({ memory: [path("{lang}.tsv")] });
  expect([result.asked, result.files[1].counts]).toEqual([["New"], { translated: 1, reused: 2, removed: 0 }]);
  expect(JSON.parse(read("de/b.json"))).toEqual({ b: "5 Dateien sichern.", c: "Hallo", d: "NEW" });
});

test("files that have not changed are not parsed again, but are still a memory", async () => {
  const files = {
    "en/a.json": json({ a: "Save", b: "maybe" }),
    "de/a.json": json({ a: "Sichern" }),
    "en/b.txt": "Words\n",
  };
  const [site, cache] = [project(files, "en", "{lang}/{path}"), scratchFolder()];
  await site.run({}, cache);
  const parsing = vi.spyOn(plain, "spans");
  expect(await site.run({}, cache)).toMatchObject({ ok: true, found: ["doubtful b"] });
  expect(parsing).not.toHaveBeenCalled();
  site.write("en/b.txt", "Words\nSave\n");
  expect([(await site.run({}, cache)).asked, site.read("de/b.txt")]).toEqual([[], "WORDS\nSichern\n"]);
  expect(parsing).toHaveBeenCalled();
  site.write("de/a.json", "{}");
  expect((await site.run({ check: true }, cache)).found).toEqual(["missing a", "missing b"]);
});

test("a translation that is moved along with its source is still a machine's", async () => {
  const site = project({ "en/a.md": "One thing.\n\nTwo things.\n" }, "en", "{lang}/{path}");
  await site.run();
  for (const language of ["en", "de"]) renameSync(site.path(`${language}/a.md`), site.path(`${language}/b.md`));
  await site.settle();
  site.edit("en/b.md", "Two", "More");
  expect([(await site.run()).asked, site.read("dragoman.lock")]).toEqual([
    ["More things."],
    expect.not.stringMatching(/a\.md|person/),
  ]);
});

test("a review lists the doubtful strings of earlier runs, worst first, as text", async () => {
  const strings = { fine: "Sure", "007": '=cmd maybe, "é"', worse: "maybe maybe", broken: "Hi {{name}}" };
  const { run, read, path, edit } = app({ "en.json": json(strings), "de.json": json({ broken: "Hallo" }) });
  await run();
  await run({ review: path("review.csv"), ...NO_MODEL });
  expect(read("review.csv")).toMatch(/^\ufeff"key","source","translation","warning",.*\r\n/);
  const rows = () => parse(read("review.csv"), { bom: true, from: 2 }).map((row) => row.slice(0, 4));
  expect(rows()).toEqual([
    ["broken", "Hi {{name}}", "Hallo", "The translation lacks {{name}}."],
    ["worse", "maybe maybe", "MAYBE MAYBE", expect.stringContaining("unsure")],
    ["'007", `'=cmd maybe, "é"`, `'=CMD MAYBE, "É"`, expect.stringContaining("unsure")],
  ]);
  edit("de.json", "MAYBE MAYBE", "Vielleicht");
  await run({ review: path("review.csv") });
  expect(rows()).toHaveLength(2);
});

describe("the lock", () => {
  test("has one short line a string, in an order that the source's does not change", async () => {
    const { run, read, write } = app();
    await run({ target: "fr,de" });
    const lock = read("dragoman.lock");
    const lines = lock.trimEnd().split("\n");
    expect([lines.length, lines]).toEqual([13, lines.toSorted()]);
    expect(Math.max(...lines.slice(1).map(({ length }) => length))).toBeLessThan(50);
    write("en.json", json(Object.fromEntries(Object.entries(STRINGS).reverse())));
    await run({ target: "de,fr" });
    expect(read("dragoman.lock")).toBe(lock);
  });

  test("merges in git, and is still read with a conflict in it", async () => {
    const [base, ours, theirs] = [app(), app(), app()];
    for (const side of [base, ours, theirs]) await side.run();
    const merge = (name: string, ...flags: string[]): string => {
      const sides = [ours, base, theirs].map(({ path }) => path(name));
      try {
        return execFileSync("git", ["merge-file", "-p", ...flags, ...sides], { encoding: "utf8" });
      } catch (error) {
        return Object(error).stdout;
      }
    };
    ours.edit("en.json", "One", "Our");
    theirs.edit("en.json", "Four", "Their");
    for (const side of [ours, theirs]) await side.run();
    const merged = app(Object.fromEntries(["en.json", "de.json", "dragoman.lock"].map((name) => [name, merge(name)])));
    expect([merged.read("dragoman.lock").includes("<<<"), (await merged.run({ check: true })).ok]).toEqual([
      false,
      true,
    ]);

    theirs.edit("en.json", "One", "No");
    await theirs.run();
    merged.write("dragoman.lock", merge("dragoman.lock", "--diff3"));
    expect(merged.read("dragoman.lock")).toContain("<<<");
    expect((await merged.run()).asked).toEqual([]);
    expect(merged.read("dragoman.lock")).not.toMatch(/<<<|person/);
  });

  test.each([
    ['["de.json", "a", 1]', /dragoman\.lock, line 1 is damaged/],
    ['["de.json", "a", "b", "c", null]', /line 1 is damaged/],
    ["# dragoman.lock 2", /Upgrade/],
  ])("%s is refused", (lock, message) => expect(app({ "dragoman.lock": lock }).run()).rejects.toThrow(message));
});

describe("an interruption", () => {
  test("at any step of writing ends, after another run, as if there had been none", async () => {
    const files = { "en/a.json": json(STRINGS), "en/b.md": "First one.\n\nSecond one.\n", "en/c.json": "{}" };
    const site = project({ ...files, "de/a.json": json({ a: "Eins", b: "Zwei" }) }, "en", "{lang}/{path}");
    await site.run();
    site.edit("de/b.md", "SECOND ONE", "Der zweite");
    site.write("en/b.md", "First of all.\n\nSecond one.\n");
    site.write("en/a.json", json({ ...STRINGS, a: undefined, b: undefined, c: "Changed", f: "Two things" }));
    site.write("en/c.json", json({ moved: "One thing" }));
    for (const language of ["en", "de"]) site.write(`${language}/d.json`, json({ copied: "It began as a copy" }));
    const moments: Record<string, string>[] = [];
    renaming.watch = () => void moments.push(site.snapshot());
    await site.run().finally(() => Object.assign(renaming, { watch: () => {} }));
    expect([moments.length > 15, site.read("de/c.json"), site.read("de/d.json")]).toEqual([
      true,
      expect.stringContaining("Eins"),
      expect.stringContaining("COPY"),
    ]);
    for (const moment of moments) {
      const resumed = project(moment, "en", "{lang}/{path}");
      await resumed.run();
      expect(resumed.snapshot()).toEqual(site.snapshot());
    }
  });

  test("keeps what the model had finished of a file, and shows progress", async () => {
    const strings = Array.from({ length: 200 }, (_, i) => [`k${i}`, `Text ${"a".repeat(i)}`]);
    const { run, has, read } = app({ "en.json": json(Object.fromEntries(strings)) });
    const stop = new AbortController();
    await expect(run({ signal: stop.signal, translator: shouting(() => stop.abort()) })).rejects.toThrow(/abort/);
    expect(has("de.json")).toBe(false);
    const onProgress = vi.fn();
    expect((await run({ onProgress })).asked).toHaveLength(200 - 32);
    expect(onProgress).toHaveBeenLastCalledWith({ output: expect.stringContaining("de.json"), done: 200, total: 200 });
    expect([Object.keys(JSON.parse(read("de.json"))).length, has("dragoman.journal")]).toEqual([200, false]);
  });

  test("by a person who saves the file meanwhile loses nothing", async () => {
    const { run, write, read } = app();
    await run({ translator: shouting(() => write("de.json", json({ b: "Zwei" }))) });
    expect(JSON.parse(read("de.json"))).toMatchObject({ a: "ONE THING", b: "Zwei" });
  });

  test("by a second run is refused", async () => {
    const { run } = app();
    const { translatePassages } = shouting();
    async function meanwhile(...call: Parameters<typeof translatePassages>) {
      await expect(run()).rejects.toThrow(/Another run/);
      return translatePassages(...call);
    }
    expect((await run({ translator: { translatePassages: meanwhile } })).ok).toBe(true);
  });
});

describe("a folder", () => {
  const written = (site: ReturnType<typeof project>, before: object) =>
    Object.keys(site.snapshot())
      .filter((name) => !(name in before) && name !== "dragoman.lock")
      .sort();
  const [PAGE, STRING] = ["Some words.\n", '<resources><string name="a">Words</string></resources>'];

  test.each([
    [
      "docs",
      "docs/{lang}/{path}",
      "de",
      { "docs/a.md": PAGE, "docs/os/b.md": PAGE, "docs/fr/a.md": PAGE, "docs/fr/old.md": PAGE },
      ["docs/de/a.md", "docs/de/os/b.md"],
    ],
    [
      "docs",
      "docs/{lang}/{path}",
      "de",
      { "docs/index.md": PAGE, "docs/api/index.md": PAGE, "docs/run/index.md": PAGE, "docs/pt-BR/index.md": PAGE },
      ["docs/de/api/index.md", "docs/de/index.md", "docs/de/run/index.md"],
    ],
    ["docs", "docs/{lang}/{path}", "deu", { "docs/a.md": PAGE, "docs/fra/a.md": PAGE }, ["docs/deu/a.md"]],
    ["docs", "docs/german/{path}", "de", { "docs/a.md": PAGE, "docs/german/own.md": PAGE }, ["docs/german/a.md"]],
    [
      "c",
      "c/{dir}/{name}.{lang}.{ext}",
      "de",
      { "c/a.md": PAGE, "c/a.fr.md": PAGE, "c/x/b.en.md": PAGE },
      ["c/a.de.md", "c/x/b.de.md"],
    ],
    [
      "docs",
      "i/{lang}/{path}",
      "de",
      {
        "docs/a.md": PAGE,
        "docs/a.png": "",
        "docs/.x/a.md": PAGE,
        "docs/_category_.json": "{}",
        "docs/draft.md": PAGE,
        "docs/map.xml": "<a/>",
      },
      ["i/de/a.md"],
    ],
    [
      "values",
      "values-{lang}/{path}",
      "pt-rBR,b+sr+Latn",
      { "values/s.xml": STRING, "values/c.xml": '<resources><color name="a">#fff</color></resources>' },
      ["values-b+sr+Latn/s.xml", "values-pt-rBR/s.xml"],
    ],
    [
      "l",
      "l/{name}_{lang}.arb",
      "pt_BR",
      { "l/app_en.arb": json(STRINGS), "l/app_fr.arb": json(STRINGS) },
      ["l/app_pt_BR.arb"],
    ],
    ["l", "l/{lang}.json", "de", { "l/en.json": json(STRINGS), "l/fr.json": json(STRINGS), "l/de.json": "{}" }, []],
    [
      "l",
      "l/{lang}/LC_MESSAGES/{name}.po",
      "de",
      { "l/app.pot": 'msgid "Words"\nmsgstr ""\n' },
      ["l/de/LC_MESSAGES/app.po"],
    ],
  ])("%s goes to %s", async (source, out, target, files, outputs) => {
    const site = project(files, source, out);
    expect((await site.settle({ target, exclude: ["draft*"] })).ok).toBe(true);
    expect(written(site, files)).toEqual(outputs);
  });

  test("says which files it takes for translations, and that pictures stay behind", async () => {
    const site = project({ "d/a.md": PAGE, "d/a.png": "", "d/ml/a.md": PAGE }, "d", "d/{lang}/{path}");
    expect((await site.run()).notices).toEqual([
      expect.stringMatching(/nor copied 1 file.*a\.png/),
      "Passed over what seem to be translations into ml.",
    ]);
  });

  test("with a malformed file names its place, leaves it alone, and does the others", async () => {
    const files = {
      "en/a.json": '{\n  "a": oops\n}',
      "en/b.json": json(STRINGS),
      "de/b.json": "<<<<<<< HEAD",
      "en/c.md": PAGE,
    };
    const site = project(files, "en", "{lang}/{path}");
    const result = await site.run();
    expect(result).toMatchObject({
      ok: false,
      files: [
        { error: expect.stringMatching(/a\.json, line 2, column 8/) },
        { error: expect.stringMatching(/de.b\.json, line 1, column 1/) },
        { state: "written" },
      ],
    });
    expect([written(site, files), site.read("de/b.json")]).toEqual([["de/c.md"], "<<<<<<< HEAD"]);
  });

  test("that cannot be written to gives an error, and the next run needs no model", async () => {
    const { run, path } = project({ "en.json": json(STRINGS), de: "a file" }, "en.json", "{lang}/a.json");
    expect((await run()).files[0].error).toMatch(/could not be written/);
    expect(await run({ out: path("{lang}.json") })).toMatchObject({ ok: true, asked: [] });
  });
});

test("a file of an unsupported kind is refused by name, unless it is to be text", async () => {
  const { run, read } = project({ "a.properties": "key=Words\n" }, "a.properties", "{lang}.properties");
  expect((await run()).files[0].error).toMatch(/a\.properties is a resource file.*--format text/);
  await run({ format: "text" });
  expect(read("de.properties")).toBe("KEY=WORDS\n");
});

test.each([
  [{ out: "en.json" }, /is also an input/],
  [{ out: "link.json" }, /same file as the input/],
  [{ review: "en.json" }, /is also an input/],
  [{ review: "de.json" }, /two outputs/],
  [{ out: "all.json", target: "de,fr" }, /de and fr would both be written.*\{lang\}/],
  [{ out: "{locale}.json" }, /\{locale\}, but takes only/],
  [{ out: undefined }, /Say where/],
  [{ target: "en" }, /sources' own language/],
  [{ target: "pt-BR,pt-br" }, /are one language/],
  [{ target: "../x" }, /is not a language/],
  [{ target: "de,fr", glossary: ["terms.txt"] }, /names no languages/],
  [{ targets: ["de"] }, /Did you mean "target"/],
  [{ check: true, redo: true }, /changes nothing/],
])("%j is refused, and nothing is written", async (options, message) => {
  const { folder, path, snapshot } = app({ "terms.txt": "thing = Ding\n" });
  symlinkSync(path("en.json"), path("link.json"));
  const [before, home] = [snapshot(), process.cwd()];
  process.chdir(folder);
  onTestFinished(() => process.chdir(home));
  await expect(localize("en.json", { target: "de", out: "{lang}.json", ...NO_MODEL, ...options })).rejects.toThrow(
    message,
  );
  expect(snapshot()).toEqual(before);
});

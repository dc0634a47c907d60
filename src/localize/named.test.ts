import { utimesSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { project } from "../../test/support/project.ts";

type Strings = readonly (readonly [key: string, text: string])[];
const lines = (strings: Strings, line: (key: string, text: string) => string, between = "\n") =>
  strings.map(([key, text]) => line(key, text)).join(between);
const json = (strings: Strings) => `{\n${lines(strings, (key, text) => `  "${key}": "${text}"`, ",\n")}\n}\n`;

const WRITERS: Record<string, (strings: Strings) => string> = {
  json,
  arb: (strings) =>
    `{\n  "@@locale": "en",\n${lines(strings, (k, t) => `  "${k}": "${t}",\n  "@${k}": {}`, ",\n")}\n}\n`,
  yml: (strings) => `en:\n  app:\n${lines(strings, (key, text) => `    ${key}: ${text}`)}\n`,
  xml: (strings) => `<resources>\n${lines(strings, (k, t) => `    <string name="${k}">${t}</string>`)}\n</resources>\n`,
  strings: (strings) => `${lines(strings, (key, text) => `/* A note */\n"${key}" = "${text}";`, "\n\n")}\n`,
  po: (strings) =>
    `msgid ""\nmsgstr ""\n\n${lines(strings, (key, text) => `msgctxt "${key}"\nmsgid "${text}"\nmsgstr ""`, "\n\n")}\n`,
  xlf: (strings) =>
    `<xliff version="1.2"><file source-language="en"><body>\n${lines(
      strings,
      (key, text) => `  <trans-unit id="${key}">\n    <source>${text}</source>\n  </trans-unit>`,
    )}\n</body></file></xliff>\n`,
  xcstrings: (strings) => {
    const entry = (value: string) => ({ localizations: { en: { stringUnit: { state: "translated", value } } } });
    const entries = Object.fromEntries(strings.map(([key, text]) => [key, entry(text)]));
    return JSON.stringify({ sourceLanguage: "en", strings: entries }, null, 2);
  },
};
const [OPEN, SAVE, QUIT, HELP] = [
  ["open", "Open a file"],
  ["save", "Save your work"],
  ["quit", "Leave now"],
  ["help", "Get help"],
] as const;

describe.each(Object.entries(WRITERS))("a .%s file", (ending, written) => {
  const [en, de] = [`en.${ending}`, `de.${ending}`];
  async function corrected() {
    const app = project({ [en]: written([OPEN, SAVE, QUIT]) }, en, `{lang}.${ending}`);
    expect((await app.run()).asked).toHaveLength(3);
    app.edit(de, "SAVE YOUR WORK", "Sichern");
    return app;
  }

  test("one edited source changes one string, and a person's correction stays", async () => {
    const app = await corrected();
    const before = app.read(de);
    app.edit(en, "Leave now", "Leave later");
    expect((await app.run({ check: true })).ok).toBe(false);
    expect((await app.settle()).asked).toEqual(["Leave later"]);
    expect(app.read(de)).toBe(before.replace("LEAVE NOW", "LEAVE LATER").replace("Leave now", "Leave later"));
    expect((await app.run({ check: true })).ok).toBe(true);
  });

  test("what is new is added, and what is gone is removed", async () => {
    const app = await corrected();
    app.write(en, written([HELP, OPEN, SAVE]));
    expect((await app.settle()).asked).toEqual(["Get help"]);
    expect(app.read(de)).toMatch(/GET HELP.*OPEN A FILE.*Sichern/s);
    expect(app.read(de)).not.toMatch(/quit|leave/i);
  });

  test("a reordered source and renamed keys need no model, and keep a person's text", async () => {
    const app = await corrected();
    app.write(en, written([["exit", QUIT[1]], ["store", SAVE[1]], OPEN]));
    expect((await app.settle()).asked).toEqual([]);
    expect(app.read(de)).toMatch(/store((?!open|exit).)*Sichern/s);
    expect(app.read(de)).not.toMatch(/save|quit/);
    expect(app.read("dragoman.lock")).not.toContain("Sichern");
    await app.settle({ redo: true });
    expect(app.read(de)).toContain("Sichern");
  });

  test("a person's text for a string that is gone comes back with it", async () => {
    const app = await corrected();
    app.write(en, written([OPEN, QUIT]));
    await app.settle();
    expect([app.read(de).includes("Sichern"), app.read("dragoman.lock").includes("Sichern")]).toEqual([false, true]);
    app.write(en, written([OPEN, SAVE, QUIT]));
    expect((await app.settle()).asked).toEqual([]);
    expect(app.read(de)).toContain("Sichern");
  });

  test("after any edits by both, every string has its translation, and no person's text is lost", async () => {
    const step = fc.tuple(
      fc.constantFrom("add", "drop", "reword", "rename", "move", "correct", "run"),
      fc.nat(),
      fc.nat(),
    );
    const property = fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 12 }), async (steps) => {
      const strings: [string, string][] = [[...OPEN], [...SAVE], [...QUIT]];
      const app = project({ [en]: written(strings) }, en, `{lang}.${ending}`);
      await app.run();
      const corrections = new Map<string, string>();
      for (const [n, [kind, a, b]] of steps.entries()) {
        // No two texts share a word, so none is made from the memory of another.
        const [i, word] = [a % strings.length, "abcdefghijkl"[n].repeat(3)];
        const text = strings[i][1];
        // A correction is noted first, or it would count as changed along with its source.
        if (kind === "reword" || kind === "drop") await app.run({ outdated: "replace" });
        if (kind === "add") strings.splice(i, 0, [word, `N${word} h${word}`]);
        if (kind === "drop" && strings.length > 1) strings.splice(i, 1);
        if (kind === "reword") strings[i][1] = `O${word} t${word}`;
        if (kind === "rename") strings[i][0] = word;
        if (kind === "move") strings.splice(b % strings.length, 0, ...strings.splice(i, 1));
        if (kind === "correct" && app.read(de).includes(text.toUpperCase())) {
          app.edit(de, text.toUpperCase(), `Mensch ${word}`);
          corrections.set(text, `Mensch ${word}`);
        }
        app.write(en, written(strings));
        if (kind === "run" || kind === "correct") await app.run({ outdated: "replace" });
      }
      await app.settle({ outdated: "replace" });
      for (const [, text] of strings) expect(app.read(de)).toContain(corrections.get(text) ?? text.toUpperCase());
      for (const own of corrections.values()) expect(app.read(de) + app.read("dragoman.lock")).toContain(own);
    });
    await fc.assert(property, { seed: 1, endOnFailure: true, numRuns: Number(process.env.DRAGOMAN_RUNS ?? 2) });
  });
});

const app = (en: string, de?: string, ending = "json") =>
  project(
    { [`en.${ending}`]: en, ...(de !== undefined && { [`de.${ending}`]: de }) },
    `en.${ending}`,
    `{lang}.${ending}`,
  );

describe("a first run", () => {
  test("takes what is there as a person's, with its order, indents and extra keys", async () => {
    const { settle, read } = app(
      json([OPEN, SAVE, QUIT]),
      '{\r\n\t"quit": "Ende",\r\n\t"own": "Eigen",\r\n\t"open": "Auf"\r\n}',
    );
    expect((await settle({ redo: true })).asked).toEqual([SAVE[1]]);
    expect(read("de.json")).toBe(
      '{\r\n\t"quit": "Ende",\r\n\t"own": "Eigen",\r\n\t"open": "Auf",\r\n\t"save": "SAVE YOUR WORK"\r\n}',
    );
  });

  test.each(["", "{}", json([["open", ""]]), json([OPEN, SAVE])])(
    "fills %j, which nobody has translated",
    async (de) => {
      const { settle, read, snapshot } = app(json([OPEN, SAVE]), de);
      await settle();
      expect(JSON.parse(read("de.json"))).toEqual({ open: "OPEN A FILE", save: "SAVE YOUR WORK" });
      expect(Object.keys(snapshot())).toHaveLength(3);
    },
  );

  test("keeps a catalogue's header, comments and obsolete entries", async () => {
    const de =
      '# Notiz\nmsgid ""\nmsgstr ""\n"Language: de\\n"\n"Language-Team: Wir\\n"\n\n# geprüft\nmsgctxt "open"\nmsgid "Open a file"\nmsgstr "Auf"\n\n#~ msgid "Old"\n#~ msgstr "Alt"\n';
    const { settle, read } = app(WRITERS.po([OPEN, SAVE]), de, "po");
    await settle();
    expect(read("de.po")).toMatch(/^# Notiz.*Wir.*geprüft.*"Auf"\n\n#, fuzzy\n.*SAVE YOUR WORK.*#~ msgstr "Alt"/s);
  });
});

describe("a person's translation whose source changes", () => {
  async function outdated() {
    const own = app(
      json([OPEN, SAVE]),
      json([
        ["open", "Auf"],
        ["save", "Sichern"],
      ]),
    );
    await own.run();
    own.edit("en.json", "Save your work", "Save all");
    expect(await own.settle()).toMatchObject({ ok: true, asked: [], found: ["outdated save"] });
    expect(own.read("de.json")).toContain("Sichern");
    expect(await own.run({ check: true })).toMatchObject({ ok: false, found: ["outdated save"] });
    return own;
  }

  test("stays and fails the check, until the person corrects it", async () => {
    const { edit, run } = await outdated();
    edit("de.json", "Sichern", "Alles sichern");
    expect(await run({ check: true })).toMatchObject({ ok: true, found: [] });
  });

  test("can be accepted as it is", async () => {
    const { settle, run, read } = await outdated();
    await settle({ outdated: "accept" });
    expect([(await run({ check: true })).ok, read("de.json")]).toEqual([true, expect.stringContaining("Sichern")]);
  });

  test("can be translated again, and returns with its old source", async () => {
    const { settle, edit, read } = await outdated();
    expect((await settle({ outdated: "replace" })).asked).toEqual(["Save all"]);
    expect(read("de.json")).toContain("SAVE ALL");
    edit("en.json", "Save all", "Save your work");
    await settle();
    expect(read("de.json")).toContain("Sichern");
  });

  test.each(["en.json", "de.json"])("is kept and outdated if it was changed too, though %s is older", async (older) => {
    const { run, settle, edit, path, read } = app(json([OPEN]));
    await run();
    edit("en.json", "a file", "it");
    edit("de.json", "OPEN A FILE", "Öffnen");
    utimesSync(path(older), 1000, 1000);
    expect(await run({ check: true })).toMatchObject({
      ok: false,
      files: [{ findings: [{ kind: "outdated", message: expect.stringMatching(/^Both/) }] }],
    });
    expect(await settle({ outdated: "replace" })).toMatchObject({ ok: true, asked: [], found: ["outdated open"] });
    await run({ outdated: "accept" });
    expect([(await run({ check: true })).found, read("de.json")]).toEqual([[], json([["open", "Öffnen"]])]);
  });
});

test("a list's translations follow their items", async () => {
  const { settle, write, read } = app(
    '{"steps": ["Wash", "Dry", "Fold"]}',
    '{"steps": ["Waschen", "Trocknen", "Falten"]}',
  );
  await settle();
  write("en.json", '{"steps": ["Sort", "Fold", "Wash", "Dry"]}');
  expect((await settle()).asked).toEqual(["Sort"]);
  expect(JSON.parse(read("de.json")).steps).toEqual(["SORT", "Falten", "Waschen", "Trocknen"]);
  write("en.json", '{"steps": ["Fold", "Dry"]}');
  await settle();
  expect(JSON.parse(read("de.json")).steps).toEqual(["Falten", "Trocknen"]);
});

test("a renamed plural keeps each of a person's forms", async () => {
  const en = json([
    ["a_one", "{{count}} file"],
    ["a_other", "{{count}} files"],
  ]);
  const pl = json(["one", "few", "many", "other"].map((form) => [`a_${form}`, `{{count}} plik ${form}`]));
  const { settle, write, read } = project({ "en.json": en, "pl.json": pl }, "en.json", "{lang}.json");
  await settle({ target: "pl" });
  write("en.json", en.replaceAll("a_", "b_"));
  await settle({ target: "pl" });
  expect(JSON.parse(read("pl.json"))).toEqual(JSON.parse(pl.replaceAll("a_", "b_")));
});

test("a draft that the model left as its source is not made again", async () => {
  expect(await app(WRITERS.po([["ok", "OK"]]), undefined, "po").settle()).toMatchObject({ ok: true, found: [] });
});

test("what msgmerge guesses for a new entry is translated, unless it is the last of a person's text", async () => {
  const { settle, edit, write, read } = app(WRITERS.po([OPEN, SAVE]), undefined, "po");
  await settle();
  edit("de.po", /#, fuzzy\n(msgctxt "save"\n.*\nmsgstr) .*/, '$1 "Sichern"');
  await settle();
  write("en.po", read("en.po").replace("a file", "it").replace("your work", "all"));
  edit("de.po", "a file", "it");
  edit("de.po", /(msgctxt "save".*)your work/s, "#, fuzzy\n$1all");
  expect(await settle()).toMatchObject({ asked: ["Open it"], found: ["outdated save|Save all"] });
  expect(read("de.po")).toMatch(/OPEN IT.*Sichern/s);
});

test("an Xcode catalogue gains its languages in place", async () => {
  const { settle, read, edit } = project({ "L.xcstrings": WRITERS.xcstrings([OPEN, SAVE]) }, "L.xcstrings");
  await settle({ target: "de,fr" });
  edit("L.xcstrings", "Open a file", "Open it");
  expect((await settle({ target: "de,fr" })).asked).toEqual(["Open it", "Open it"]);
  const { de, fr } = JSON.parse(read("L.xcstrings")).strings.open.localizations;
  expect([de.stringUnit.value, fr.stringUnit.value]).toEqual(["OPEN IT", "OPEN IT"]);
});

test("a string whose placeholder is lost is left out, named and not tried again, until a person writes it", async () => {
  const { settle, run, read, edit } = app(WRITERS.xml([OPEN, ["bad", "A lossy %1$s"]]), undefined, "xml");
  expect(await settle()).toMatchObject({ ok: false, found: ["leftOut bad"] });
  expect(read("de.xml")).not.toContain("bad");
  expect(await run()).toMatchObject({ ok: false, found: ["leftOut bad"], asked: [] });
  expect((await run({ beam: 2 })).asked).not.toEqual([]);
  edit("de.xml", "</resources>", '<string name="bad">Gut %1$s</string></resources>');
  expect(await settle()).toMatchObject({ ok: true, found: [] });
});

test.each([
  ["a", "Hi {{name}}", "Hallo {{Vorname}}", false],
  ["a", "Hi {{name}}", "Hallo", false],
  ["a", "Hi {{name}}", "Hallo {{ name }}, {{name}}", true],
  ["a", "%s of %d", "%2$d von %1$s", true],
  ["a", "%s of %s", "%s davon", false],
  ["a", "100% sure", "Zu 100 % sicher", true],
  ["a_one", "{{count}} file", "Eine Datei", true],
  ["a", "{n, plural, one {File} other {Files}}", "{n, plural, one {Datei} other {Dateien}}", true],
  ["a", "{n, plural, one {File} other {Files}}", "{n, plural, one {Datei} other {Dateien}", false],
])("the check of %s: %j as %j gives %s", async (key, en, de, ok) => {
  const result = await app(json([[key, en]]), json([[key, de]])).run({ check: true });
  expect(result).toMatchObject({ ok, found: ok ? [] : [`broken ${key}`] });
});

test("a person's bare `no` in YAML stays, as a word and as a setting", async () => {
  const spanish = "refuse: no\nenabled: off\n";
  const app = project(
    { "en.yml": "refuse: No\nenabled: on\nnew: New\nshown: yes\n", "es.yml": spanish },
    "en.yml",
    "{lang}.yml",
  );
  const { notices } = await app.settle({ target: "es" });
  expect([app.read("es.yml"), notices]).toEqual([`${spanish}new: NEW\nshown: yes\n`, []]);
});

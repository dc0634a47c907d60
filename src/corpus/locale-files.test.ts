import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { fileOf, read, zipOf } from "../../test/support/corpora.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import { languagesOf, readAllPairs } from "./corpus.ts";
import { readMemory } from "./memory.ts";

const EN_DE = { source: "en", target: "de" };
const poOf = (language, entries) =>
  `msgid ""\nmsgstr ""\n"Language: ${language}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n\n${entries}`;
const PO = poOf(
  "de",
  `msgctxt "verb"\nmsgid "Open"\nmsgstr "Öffnen"\n\n#, fuzzy\nmsgid "Close"\nmsgstr "Nah"\n\nmsgid "New"\nmsgstr ""\n
#, c-format\nmsgid "%d file"\nmsgid_plural "%d files"\nmsgstr[0] "%d Datei"\nmsgstr[1] ""\n"%d Da"\n"teien"\n
msgid "Not translated yet"\nmsgstr "Not translated yet"\n\n#~ msgid "Old"\n#~ msgstr "Alt"\n`,
);
const PO_PAIRS = [
  ["Open", "Öffnen"],
  ["%d file", "%d Datei"],
  ["%d files", "%d Dateien"],
];

function treeOf(files) {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return (name) => join(folder, name);
}

test("a PO file gives its finished entries, however it is packed or encoded", async () => {
  const latin = Buffer.from(PO.replace("UTF-8", "ISO-8859-1"), "latin1");
  for (const [name, content] of [
    ["a.po", PO],
    ["de.PO", latin],
    ["a.po.gz", gzipSync(PO)],
    ["a.zip", zipOf({ "a.po": PO })],
  ])
    expect(await read(fileOf(name, content), "en-de")).toEqual(PO_PAIRS);
  expect(await read(fileOf("a", PO), undefined, { format: "po" })).toEqual(PO_PAIRS);
});

test("a PO file states its language, is turned round if asked, and is refused for another", async () => {
  const file = fileOf("a.po", PO);
  expect(await languagesOf(file)).toEqual(EN_DE);
  expect(await read(file, "de-en")).toEqual(PO_PAIRS.map((pair) => pair.toReversed()));
  await expect(read(file, "en-fr")).rejects.toThrow("a.po translates into de, which does not fit en-fr.");
  await expect(read(fileOf("a.po", `${PO}msgid "x`))).rejects.toThrow(/a\.po, line 30, column 7: .*closing quote/);
  const notices = [];
  await readAllPairs(file, { languages: { source: "fr", target: "de" }, onNotice: (line) => notices.push(line) });
  expect(notices).toEqual([expect.stringContaining("does not name its source language")]);
});

test("a file with nothing translated is no corpus, but may be a memory", async () => {
  const file = fileOf("a.pot", 'msgid "New"\nmsgstr ""\n');
  await expect(read(file, "en-de")).rejects.toThrow("a.pot has no finished translation for en-de.");
  expect((await readMemory([file, [["A", "B"]]], EN_DE)).size).toBe(1);
});

test.each([
  `<xliff version="1.2"><file source-language="en" target-language="de"><body>
   <trans-unit id="a"><source>Tap <g id="1">Save</g> &amp; go</source><target><g id="1">Sichern</g> &amp; los</target></trans-unit>
   <trans-unit id="b"><source>No</source><target state="needs-review-translation">Nr.</target></trans-unit></body></file></xliff>`,
  `<xliff version="2.0" srcLang="en" trgLang="de"><file id="f"><unit id="a"><segment state="final">
   <source>Tap <pc id="1">Save</pc> &amp; go</source><target><pc id="1">Sichern</pc> &amp; los</target></segment></unit></file></xliff>`,
])("XLIFF's tags are left out of a corpus, and kept in a memory (%#)", async (xliff) => {
  const file = fileOf("a.xlf", xliff);
  expect([await read(file), await languagesOf(file)]).toEqual([[["Tap Save & go", "Sichern & los"]], EN_DE]);
  const [source, target] = [...xliff.matchAll(/<(?:source|target)>(.*?)<\/(?:source|target)>/g)].map(([, text]) =>
    text.replace("&amp;", "&"),
  );
  expect((await readMemory([file], EN_DE)).match(source)?.text).toBe(target);
});

test("Xcode's catalogue gives the language that is asked for", async () => {
  const unit = (value) => ({ stringUnit: { state: "translated", value } });
  const strings = { Open: { localizations: { de: unit("Öffnen"), fr: unit("Ouvrir") } } };
  const file = fileOf("a.xcstrings", JSON.stringify({ sourceLanguage: "en", strings }));
  expect([await read(file, "en-fr"), await read(file, "de-en")]).toEqual([[["Open", "Ouvrir"]], [["Öffnen", "Open"]]]);
  await expect(read(file)).rejects.toThrow("Name two of them with --pair.");
});

const json = (text) => JSON.stringify({ [text]: "Unpaired", menu: { open: text } }, null, 2);
const android = (text) => `<resources><string name="open">${text.replace("'", "\\'")}</string></resources>`;

test.each([
  ["locales/en.json", "locales/de.json", "locales/{lang}.json", json],
  ["en-US/app.en-US.json", "de_DE/app.de_DE.json", "{lang}/app.{lang}.json", json],
  ["messages.json", "messages.de.json", "messages.{lang}.json", json],
  ["l10n/app_en.arb", "l10n/app_de.arb", "l10n/app_{lang}.arb", (text) => JSON.stringify({ open: text })],
  ["en.yml", "de.yml", "{lang}.yml", (text, code) => `${code}:\n  open: ${text}\n`],
  ["values/strings.xml", "values-de-rAT/strings.xml", "values-{lang}/strings.xml", android],
  ["Base.lproj/A.strings", "de.lproj/A.strings", "{lang}.lproj/A.strings", (text) => `"open" = "${text}";`],
])("%s and %s are paired by their keys", async (source, target, pattern, write) => {
  const path = treeOf({ [source]: write("Let's go", "en"), [target]: write("Los geht's", "de"), "fr.json": "{}" });
  for (const name of [pattern, target, ...(/(^|[/_])en/.test(source) ? [source] : [])]) {
    expect(await read(path(name), "en-de")).toEqual([["Let's go", "Los geht's"]]);
  }
});

test("two PO files are paired by their msgids", async () => {
  const entries = (...texts) => texts.map((text, i) => `msgid "key${i}"\nmsgstr "${text}"\n`).join("\n");
  const path = treeOf({ "fr.po": poOf("fr", entries("Oui", "")), "de.po": poOf("de", entries("Ja", "Nein")) });
  expect(await read(path("{lang}.po"), "fr-de")).toEqual([["Oui", "Ja"]]);
});

test("{lang} may also stand for the target alone", async () => {
  const path = treeOf({ "de.po": PO, "de.tsv": "Yes.\tJa.\n", "en.tsv": "Yes.\tYes.\n" });
  expect(await read(path("{lang}.po"), "en-de")).toEqual(PO_PAIRS);
  expect(await read(path("{lang}.tsv"), "en-de")).toEqual([["Yes.", "Ja."]]);
});

test("a locale file without its twin says what to give, and JSON Lines named for a language stay that", async () => {
  const lines = '{"en": "Yes.", "de": "Ja."}\n';
  const path = treeOf({ "de.json": json("Ja"), "app.json": json("Ja"), "a.de.json": lines, "a.en.json": lines });
  await expect(read(path("de.json"), "en-de")).rejects.toThrow("{lang}.json was not found for en. It was found for");
  await expect(read(path("app.json"), "en-de")).rejects.toThrow("is named for neither en nor de. Write {lang}");
  await expect(read(path("de.json"))).rejects.toThrow("--pair en-de");
  expect(await read(path("a.de.json"), "en-de")).toEqual([["Yes.", "Ja."]]);
});

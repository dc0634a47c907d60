import { expect, test } from "vitest";
import { fileOf } from "../../test/support/corpora.ts";
import { readGlossary } from "./glossary.ts";

const languages = { source: "en", target: "de" };
const read = (name: string, content: string) => readGlossary([fileOf(name, content)], { languages });
const TERMS = { dog: "Köter", cat: "Mieze" };
const ENTRIES = Object.entries(TERMS);

test.for([
  ["a.csv", "Term,Part of speech,Translation\ndog,noun,Köter\ncat,noun,Mieze\n"],
  ["a.csv", "Note,Target term,Source term\nrude,Köter,dog\n,Mieze,cat\n"],
  ["a.tsv", "Words\tTranslations\ndog\tKöter\ncat\tMieze\n"],
  ["a.json", JSON.stringify(TERMS)],
  ["a.txt", `\ufeff${JSON.stringify(TERMS, null, 2).replaceAll("\n", "\r\n")}`],
  ["a.json", `// Animals\n${JSON.stringify(TERMS, null, 2).replace(",", ", /* more */ // {")}`],
  ["a.json", JSON.stringify(ENTRIES, null, 2)],
  ["a.json", JSON.stringify(ENTRIES.map(([en, de]) => ({ de, en })))],
  ["a.jsonl", ENTRIES.map(([term, translation]) => JSON.stringify({ term, translation })).join("\n")],
  ["a.txt", "# Pets\n\ndog = Köter\r\ncat=Mieze"],
  ["a.csv", '"dog" => "Köter"\n"cat" => "Mieze"\n'],
])("%s reads like a clean glossary: %j", async ([name, content]) => {
  expect(await read(name, content)).toEqual(TERMS);
});

test.for([
  ['{"en": "dog", "de": "Köter"}', { dog: "Köter" }],
  ['{"it": "es", "no": "nein"}', { it: "es", no: "nein" }],
  ['{"source": "Quelle", "target": "Ziel", "dog": "Köter"}', { source: "Quelle", target: "Ziel", dog: "Köter" }],
  ["E=mc² = E=mc², Formel\n#tag = #Marke", { "E=mc²": "E=mc², Formel", "#tag": "#Marke" }],
  ["a = b\ta ist b", { "a = b": "a ist b" }],
  ["a=b,a ist b", { "a=b": "a ist b" }],
])("%j is told from its like", async ([content, terms]) => {
  expect(await read(content.startsWith("a=") ? "a.csv" : "a.txt", content)).toEqual(terms);
});

test.for([
  ["Begriff,Wortart,Übersetzung\ndog,noun,Köter\n", '"Begriff", "Wortart", "Übersetzung"'],
  ["dog Köter\n", "no tabs"],
  ["a;b,c\n", "could be separated"],
  ["en,fr\ndog,chien\n", "the languages named are en, fr"],
  ["en,de\ndog,Köter,Hund\n", "line 2: this row has 3 cells"],
  ['[{"ours": "dog", "theirs": "Köter"}]', '"ours", "theirs"'],
  ['{"dog": ["Köter"]}', '"dog" is not text'],
  ['{"dog": "Köter",}', "is not valid JSON"],
  ["dog = Köter\ncat = Mieze\nbird\n", "line 3"],
  ['<tmx><body><tu><tuv lang="fr"><seg>a</seg></tuv></tu></body></tmx>', "Its languages are fr"],
])("%j is refused, and no flag is advised", async ([content, cause]) => {
  const refusal = await read("a.txt", content).catch(({ message }) => message);
  expect(refusal).toContain(cause);
  expect(refusal).not.toMatch(/ --/);
});

test("several files add up, and must agree", async () => {
  const paths = ["dog = Köter", "cat = Mieze", "dog = Hund"].map((line, i) => fileOf(`${i}.txt`, line));
  expect(await readGlossary(paths.slice(0, 2), {})).toEqual(TERMS);
  await expect(readGlossary(paths, {})).rejects.toThrow(/0\.txt and .*2\.txt translate "dog" as both/);
  await expect(readGlossary([`${paths[0]}x`], { languages })).rejects.toThrow("does not exist. Check the path.");
});

test("says so if a table has no term in the source language", async () => {
  const notices: string[] = [];
  const path = fileOf("a.csv", "en,de,fr\n,Köter,cabot\n");
  await readGlossary([path], { languages, onNotice: (notice) => notices.push(notice) });
  expect(notices).toContain(`${path} has no terms in its source column.`);
});

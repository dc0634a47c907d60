import { expect, test } from "vitest";
import { fileOf } from "../../test/support/corpora.ts";
import { languagesOfGlossary, readGlossary } from "./glossary.ts";

const DIALECTS = {
  2008: {
    tags: ["martif", "termEntry", "langSet"],
    term: (text, status) => `<tig><term>${text}</term><termNote type="administrativeStatus">${status}</termNote></tig>`,
  },
  nested: {
    tags: ["martif", "termEntry", "langSet"],
    term: (text, status) =>
      `<ntig><termGrp><term>${text}</term><termNote type="normativeAuthorization">${status}</termNote></termGrp></ntig>`,
  },
  2019: {
    tags: ["tbx", "conceptEntry", "langSec"],
    term: (text, status) =>
      `<termSec><term>${text}</term><min:administrativeStatus>\n${status}</min:administrativeStatus></termSec>`,
  },
};

/** Each concept gives its terms by language, and a term its status after a colon. */
function tbx(concepts: Record<string, string[]>[], { tags: [root, entry, section], term } = DIALECTS[2019]): string {
  const sectionOf = ([language, terms]) =>
    `<${section} xml:lang="${language}">${terms.map((each) => term(each.split(":")[0], each.split(":")[1] ?? "")).join("")}</${section}>`;
  const entries = concepts.map(
    (concept) => `<${entry}>${Object.entries(concept).map(sectionOf).join("")}</${entry}>\n`,
  );
  return `<?xml version="1.0"?>\n<${root} xml:lang="en"><text><body>\n${entries.join("")}</body></text></${root}>`;
}

const CONCEPTS = [
  {
    de: ["Korb:deprecatedTerm-admn-sts", "Wagen", "Warenkorb:preferredTerm-admn-sts"],
    "en-US": ["cart", "basket:deprecatedTerm"],
  },
  { en: ["R&amp;D <hi>team</hi>"], de: ["Labor:admittedTerm-admn-sts", "Forschung"], fr: ["recherche"] },
  { en: ["disk"], de: ["Diskette:supersededTerm-admn-sts"] },
  { zu: ["A book that is cited"] },
];
const read = (content: string | Buffer, pair = "en-de", name = "a.tbx", onNotice?) =>
  readGlossary([fileOf(name, content)], { languages: { source: pair.split("-")[0], target: pair.slice(3) }, onNotice });

test.for(Object.entries(DIALECTS))("in the dialect %s, every term gets the preferred one", async ([, dialect]) => {
  const expected = { cart: "Warenkorb", basket: "Warenkorb", "R&D team": "Forschung" };
  const content = tbx(CONCEPTS, dialect);
  expect(await read(content)).toEqual(expected);
  expect(await read(Buffer.from(`\ufeff${content.replaceAll("\n", "\r\n")}`, "utf16le"), "en-de", "a.xml")).toEqual(
    expected,
  );
  expect(await read(content, "de-en")).toMatchObject({ Korb: "cart", Diskette: "disk" });
});

test("a region's own term comes first, and of two entries for a term the first, with a notice", async () => {
  const notices: string[] = [];
  const content = tbx([
    { en: ["file"], "pt-PT": ["ficheiro"], "pt-BR": ["arquivo"] },
    { en: ["file"], pt: ["lima"] },
  ]);
  expect(await read(content, "en-pt-BR", "a.tbx", (notice) => notices.push(notice))).toEqual({ file: "arquivo" });
  expect(notices).toEqual([expect.stringContaining('several entries for "file"')]);
});

test.for([
  [tbx(CONCEPTS), "en-it", "no term for en-it. Its languages are en, en-US, de, fr"],
  [tbx([{ en: ["a"] }, { en: ["salt & pepper"] }]), "en-de", "line 5: there is a bare &"],
  [tbx(CONCEPTS).slice(0, -20), "en-de", "ends too soon"],
  ["<html></html>", "en-de", "it is not TBX"],
])("file %# is refused", async ([content, pair, cause]) => {
  await expect(read(content, pair)).rejects.toThrow(cause);
});

test.for([
  ["a.tbx", tbx(CONCEPTS.slice(1)), ["en", "de", "fr"]],
  ["a.csv", "de,en\nHund,dog\n", ["de", "en"]],
  ["a.csv", "en,de,fr\ndog,Hund,\n", ["en", "de", "fr"]],
  ["a.txt", "dog = Hund\n", undefined],
])("%s names its languages, if any", async ([name, content, languages]) => {
  expect(await languagesOfGlossary(fileOf(name, content), {})).toEqual(languages);
});

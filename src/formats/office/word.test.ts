import { expect, it } from "vitest";
import { changed, loudly, passagesIn, reversed, testDocument } from "../../../test/support/document-suite.ts";
import { docxOf, type OfficePart, unzipped } from "../../../test/support/documents.ts";
import { copy, reverse, scripted } from "../../../test/support/scripted.ts";
import { translateFile } from "../translate-file.ts";
import { ooxml } from "./ooxml.ts";

const MAIN = "word/document.xml";
const p = (...content: string[]) => `<w:p>${content.join("")}</w:p>`;
const run = (content: string, look = "") => `<w:r>${look && `<w:rPr>${look}</w:rPr>`}${content}</w:r>`;
const r = (words: string, look = "") => run(`<w:t xml:space="preserve">${words}</w:t>`, look);
const step = (type: string) => run(`<w:fldChar w:fldCharType="${type}"/>`);
const field = (code: string, shown: string) =>
  step("begin") + run(`<w:instrText>${code}</w:instrText>`) + step("separate") + r(shown) + step("end");
const [B, LOW, HIGH] = ["<w:b/>", ...["sub", "super"].map((side) => `<w:vertAlign w:val="${side}script"/>`)];
const MONO = '<w:rFonts w:ascii="Courier New"/>';
const DELETED = `<w:del w:id="1">${run("<w:delText> old</w:delText>")}</w:del>`;
const [TAB, NOTE] = [run("<w:tab/>"), run('<w:footnoteReference w:id="2"/>')];
const [FROM, TO] = ['<w:bookmarkStart w:id="3" w:name="a"/>', '<w:bookmarkEnd w:id="3"/>'];
const link = (content: string) => `<w:hyperlink r:id="rId4">${content}</w:hyperlink>`;
const box = (content: string) => run(`<w:drawing id="5"><w:txbxContent>${content}</w:txbxContent></w:drawing>`);
const bodyOf = (xml: string) => xml.replace(/^<[^>]*>|<[^>]*>$/g, "");

testDocument(ooxml, {
  ...{ name: "docx", member: MAIN, around: (xml) => docxOf(p(xml)), plain: r },
  pieces: [
    ...[r("big ", B), r("2", LOW), r("ls", MONO), r("secret", "<w:vanish/>"), DELETED, TAB, NOTE, FROM, TO],
    ...[
      link(r("here")),
      link(FROM + r("a ", B) + TAB),
      box(p(r("Inside it."))),
      field("PAGE", "3"),
      field("REF a", "it"),
    ],
    ...[step("begin"), step("end"), `<w:sdt id="6"><w:sdtPr/><w:sdtContent>${r("Name")}</w:sdtContent></w:sdt>`],
  ],
});

it.each([
  ["a spelling checker's cuts", [r("We s"), "<w:proofErr/>", r("aw it", '<w:lang w:val="en-GB"/>')], "We saw it"],
  ["half a word in bold", [r("We saw do"), r("gs", B), r(" there")], "We saw [dogs] there"],
  ["a comma in bold", [r("Ann"), r(", ", B), r("Bob")], "Ann, Bob"],
  ["a formula", [r("Drink H"), r("2", LOW), r("O now")], "Drink (name) now"],
  ["a raised mark", [r("We saw dogs"), r("1", HIGH)], "We saw dogs(symbol)"],
  ["an ordinal", [r("On the 3"), r("rd", HIGH), r(" day")], "On the 3rd day"],
  ["code by its style", [r("Type "), r("make", '<w:rStyle w:val="VerbatimChar"/>')], "Type (name)"],
  ["code by its font", [r("Type "), r("make all", MONO)], "Type (name)"],
  ["a screenplay", [r("She leaves.", MONO)], "She leaves."],
  ["hidden words", [r("We go"), r(" secret", "<w:vanish/>")], "We go(unseen)"],
  ["an insertion", [r("We "), `<w:ins>${r("all ")}</w:ins>`, r("go")], "We [all ]go"],
  ["a bookmark", [r("See "), FROM, r("this"), TO], "See [this]"],
  ["an empty bookmark", [r("Se"), FROM, TO, r("e")], "Se(unseen)e"],
  ["a link as a field", [r("See "), field('HYPERLINK "a"', "this")], "See [this]"],
  ["a citation", [r("As in "), field("ADDIN ZOTERO_ITEM", "(Hill 2020)")], "As in (name)"],
  ["a line of the contents", [link(r("Snow") + TAB + field("PAGEREF a", "12"))], "[Snow(pause)(number)]"],
])("reads %s", (_, content, expected) => {
  expect(passagesIn(ooxml, docxOf(p(...content)))).toEqual([expected]);
});

it("leaves code and numerals alone", () => {
  const code = p('<w:pPr><w:pStyle w:val="SourceCode"/></w:pPr>', r("print words"));
  expect(passagesIn(ooxml, docxOf(code + p(r("XIV.")) + p(r("Mix"))))).toEqual(["Mix"]);
});

it("translates a sentence across its runs, with bold on its word and every space", async () => {
  const model = scripted(reverse);
  const runs = [run("<w:t>The re</w:t>"), r("d "), run("<w:t>car</w:t>", B), r(" left.")];
  const output = unzipped(await reversed("docx", docxOf(p(...runs)), model))[MAIN];
  expect(model.shown).toEqual(["The red car left."]);
  expect(bodyOf(output)).toBe(p(r("left "), r("car", B), r(" red The.")));
});

it("keeps a field, a tab and a deletion in their places, and translates neither code nor deleted words", async () => {
  const model = scripted((sentence) => sentence.replace("page", "Seite").replace("map", "Karte"));
  const line = (page: string, word: string) =>
    p(r(`See ${page} `), field(" PAGE ", "3"), r(" for the"), DELETED, r(` new ${word}.`), TAB, r("Go on."));
  expect(bodyOf(unzipped(await reversed("docx", docxOf(line("page", "map")), model))[MAIN])).toBe(
    line("Seite", "Karte"),
  );
  expect(model.shown).toEqual(["See page 3 for the new map.", "Go on."]);
});

it("keeps the start of a bookmark before its end", async () => {
  const file = docxOf(p(r("We saw "), FROM, r("two dogs"), TO, r(" there.")));
  expect(bodyOf(unzipped(await reversed("docx", file))[MAIN])).toBe(
    p(r("there "), FROM, r("dogs two"), TO, r(" saw We.")),
  );
});

it("gives a drop cap the first letter of the translation", async () => {
  const BIG = '<w:sz w:val="112"/>';
  const framed = (letter: string, rest: string) =>
    p('<w:pPr><w:framePr w:dropCap="drop"/></w:pPr>', r(letter, BIG)) + p("<w:pPr/>", r(rest));
  const inline = (letter: string, rest: string) => p(r(letter, BIG), r(rest));
  const output = await reversed(
    "docx",
    docxOf(framed("T", "he dog ran.") + framed("A", " cat sat.") + inline("W", "e go.")),
  );
  expect(bodyOf(unzipped(output)[MAIN])).toBe(
    framed("r", "an dog The.") + framed("s", "at cat A.") + inline("g", "o We."),
  );
});

it("translates headers, notes, comments, text boxes, labels, charts and descriptions", () => {
  const members = (hello: string): [string, ...OfficePart[]] => [
    p(r(hello), box(`${p(r(hello))}<wp:docPr name="Hello" descr="${hello}"/>`)) +
      `<w:tbl><w:tc>${p(r(hello))}</w:tc></w:tbl>`,
    ...["header", "footer", "footnotes", "endnotes", "comments"].map(
      (kind): OfficePart => [`word/${kind}1.xml`, `wordprocessingml.${kind}`, `w:${kind}`, p(r(hello))],
    ),
    ["word/numbering.xml", "wordprocessingml.numbering", "w:numbering", `<w:lvlText w:val="${hello} %1"/>`],
    ["word/chart.xml", "drawingml.chart", "c:chartSpace", `<c:tx><c:f>Hello!A1</c:f><c:v>${hello}</c:v></c:tx>`],
    ["core.xml", "core-properties", "cp:coreProperties", `<dc:title>${hello}</dc:title><dc:creator>Hello</dc:creator>`],
  ];
  expect(changed(ooxml, docxOf(...members("Hello")), loudly)).toEqual(unzipped(docxOf(...members("HELLO"))));
});

it.each([
  ["de", 'w:val="de-DE"'],
  ["pt-PT", 'w:val="pt-PT"'],
  ["ja", 'w:val="ja-JP" w:eastAsia="ja-JP"'],
  ["ar", 'w:val="ar-EG" w:bidi="ar-EG"'],
])("sets the language %s, in runs and as the default", (target, attributes) => {
  const styles: OfficePart = ["word/styles.xml", "wordprocessingml.styles", "w:styles", "<w:style/>"];
  const members = changed(ooxml, docxOf(p(r("Hello", '<w:lang w:val="en-US"/>')), styles), loudly, target);
  const direction = target === "ar" ? "<w:pPr><w:bidi/></w:pPr>" : "";
  expect(bodyOf(members[MAIN])).toBe(p(direction, r("HELLO", `<w:lang ${attributes}/>`)));
  expect(bodyOf(members["word/styles.xml"])).toBe(
    `<w:docDefaults><w:rPrDefault><w:rPr><w:lang ${attributes}/></w:rPr></w:rPrDefault></w:docDefaults><w:style/>`,
  );
});

it.each([p(box("")), p(r("We go."))])("reports a file that comes back unchanged (%#)", async (body) => {
  const { warnings } = await translateFile(scripted(copy), docxOf(body), { name: "scan.docx" });
  expect(warnings).toContainEqual(expect.objectContaining({ kind: "unchanged" }));
});

it.each([
  ["he", "", "<w:bidi/>"],
  ["he", '<w:pStyle w:val="a"/><w:jc w:val="center"/>', '<w:pStyle w:val="a"/><w:bidi/><w:jc w:val="center"/>'],
  ["he", '<w:bidi w:val="0"/>', "<w:bidi/>"],
  ["he", '<w:pStyle w:val="SourceCode"/>', '<w:pStyle w:val="SourceCode"/>'],
  ["en", "<w:bidi/><w:rPr><w:rtl/></w:rPr>", '<w:bidi w:val="0"/><w:rPr><w:rtl w:val="0"/></w:rPr>'],
])("gives a paragraph the direction of %s (%#)", (target, before, after) => {
  const paragraph = (properties: string) => p(`<w:pPr>${properties}</w:pPr>`, r("GO"));
  expect(bodyOf(changed(ooxml, docxOf(paragraph(before)), loudly, target)[MAIN])).toBe(paragraph(after));
});

it("marks the runs that go from right to left, and keeps them bold", () => {
  const [look, lang] = ['<w:b/><w:sz w:val="30"/>', '<w:lang w:val="he-IL" w:bidi="he-IL"/>'];
  const twins = '<w:b/><w:bCs/><w:sz w:val="30"/><w:szCs w:val="30"/>';
  const file = docxOf(p(r("Open MS Word.", `${look}<w:lang w:val="en-US"/>`)) + p(r("Open")));
  const hebrew = (words: string) => words.replace("Open", "פתח");
  const [turned, bidi] = [`${twins}<w:rtl/>${lang}`, "<w:pPr><w:bidi/></w:pPr>"];
  expect(bodyOf(changed(ooxml, file, hebrew, "he")[MAIN])).toBe(
    p(bidi, r("פתח ", turned), r("MS Word", twins + lang), r(".", turned)) + p(bidi, r("פתח", "<w:rtl/>")),
  );
});

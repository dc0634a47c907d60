import { expect, it } from "vitest";
import { changed, loudly, passagesIn, reversed, testDocument } from "../../../test/support/document-suite.ts";
import { type OfficePart, pptxOf, unzipped } from "../../../test/support/documents.ts";
import { ooxml } from "./ooxml.ts";

const SLIDE = "ppt/slides/slide1.xml";
const p = (...content: string[]) => `<a:p><a:pPr/>${content.join("")}<a:endParaRPr/></a:p>`;
const r = (words: string, look = "") => `<a:r>${look}<a:t>${words}</a:t></a:r>`;
const shape = (words: string, own = "") => `<p:sp><p:nvSpPr><p:nvPr>${own}</p:nvPr></p:nvSpPr>${p(r(words))}</p:sp>`;
const [B, LINK] = ['<a:rPr b="1"/>', '<a:rPr><a:hlinkClick r:embed="rId1"/></a:rPr>'];
const NUMBER = '<a:fld id="1" type="slidenum"><a:t>‹#›</a:t></a:fld>';

testDocument(ooxml, {
  ...{ name: "pptx", member: SLIDE, around: (xml) => pptxOf(p(xml)), plain: (words) => r(words) },
  pieces: [r("big ", B), r("here", LINK), r("2", '<a:rPr baseline="30000"/>'), '<a:br id="2"/>', NUMBER],
});

it("translates a sentence across its runs, with bold on its word", async () => {
  const file = pptxOf(p(r("The re"), r("d ", '<a:rPr dirty="0" err="1"/>'), r("car", B), r(" left.")));
  expect(unzipped(await reversed("pptx", file))[SLIDE]).toContain(
    p(r("left "), r("car", '<a:rPr b="1" lang="de-DE"/>'), r(" red The.")),
  );
});

it("reads a slide's number as a number, and never takes a link for the plain look", () => {
  const slide = p(r("Slide "), NUMBER, "<a:br/>", r("Go")) + p(r("See ", '<a:rPr sz="1800" i="1"/>'), r("this", LINK));
  expect(passagesIn(ooxml, pptxOf(slide))).toEqual(["Slide (number)(pause)Go", "See [this]"]);
});

it("translates grouped shapes, tables, notes, comments and diagrams, but not a layout's prompts", () => {
  const members = (hello: string): [string, ...OfficePart[]] => [
    `<p:grpSp><p:grpSp>${shape(hello)}</p:grpSp></p:grpSp><a:tbl><a:tc>${p(r(hello))}</a:tc></a:tbl>
     <p:cNvPr name="Hello" descr="${hello}"/><p:cNvPr descr="hello.png"/>`,
    ["ppt/notes.xml", "presentationml.notesSlide", "p:notes", shape(hello, "<p:ph/>")],
    ["ppt/comment.xml", "presentationml.comments", "p:cmLst", `<p:cm><p:text>${hello}</p:text></p:cm>`],
    ["ppt/data.xml", "drawingml.diagramData", "dgm:dataModel", p(r(hello))],
    ["ppt/layout.xml", "presentationml.slideLayout", "p:sldLayout", shape(hello) + shape("Hello", "<p:ph/>")],
  ];
  expect(changed(ooxml, pptxOf(...members("Hello")), loudly)).toEqual(unzipped(pptxOf(...members("HELLO"))));
});

it("takes the tenth slide after the second", () => {
  const slides = [10, 2].map(
    (n): OfficePart => [`ppt/slides/slide${n}.xml`, "presentationml.slide", "p:sld", p(r(`Go ${n}`))],
  );
  expect(passagesIn(ooxml, pptxOf("", ...slides))).toEqual(["Go 2", "Go 10"]);
});

it.each([
  ["he", "", '<a:pPr rtl="1"/>'],
  ["he", '<a:pPr lvl="1"/>', '<a:pPr lvl="1" rtl="1"/>'],
  ["en", '<a:pPr rtl="1"/>', '<a:pPr rtl="0"/>'],
])("gives a paragraph the direction of %s (%#)", (target, before, after) => {
  const slide = changed(ooxml, pptxOf(`<a:p>${before}${r("Go")}</a:p>`), loudly, target)[SLIDE];
  expect(slide).toContain(`<a:p>${after}${r("GO")}</a:p>`);
});

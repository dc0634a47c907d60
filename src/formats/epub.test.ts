import { expect, it } from "vitest";
import { changed, loudly, passagesIn, testDocument } from "../../test/support/document-suite.ts";
import { epubOf, xhtmlOf } from "../../test/support/documents.ts";
import { epub } from "./epub.ts";

const CHAPTER = "Text/part 1.xhtml";

testDocument(epub, {
  ...{ name: "epub", member: CHAPTER, around: (xml) => epubOf(`<p>${xml}</p>`), plain: (words) => words },
  pieces: [
    ...['<b id="1">big </b>', '<span id="2">T</span>', "<sub>2</sub>", '<a id="3"/>', '<br id="4"/>', "<![CDATA[<]]>"],
    ...['<img id="5" alt="A dog"/>', '<span id="6"><a id="7"></a></span>', '<a id="8"><i>here</i> too</a>', "&#160;"],
  ],
});

it("translates the chapters, both tables of contents and the title, and sets the language", () => {
  const book = epubOf("<h1>Snow</h1><p>It&nbsp;fell.<br/></p>", {
    "OPS/nav.xhtml": xhtmlOf('<nav><a href="a#Snow">Snow</a></nav><nav><a href="a#iv">iv</a></nav>'),
    "OPS/toc.ncx": `<ncx xml:lang="en"><docAuthor><text>Ann Hill</text></docAuthor><navLabel><text>Snow</text></navLabel></ncx>`,
  });
  const members = changed(epub, book, loudly, "ar");
  const page = (body: string) => xhtmlOf(body).replace("<html", '<html dir="rtl"').replace('"en"', '"ar"');
  expect(members).toMatchObject({
    [CHAPTER]: page("<h1>SNOW</h1><p>IT&nbsp;FELL.<br/></p>"),
    "OPS/nav.xhtml": page('<nav><a href="a#Snow">SNOW</a></nav><nav><a href="a#iv">iv</a></nav>'),
    "OPS/toc.ncx": `<ncx xml:lang="ar"><docAuthor><text>Ann Hill</text></docAuthor><navLabel><text>SNOW</text></navLabel></ncx>`,
  });
  expect(members["OPS/book.opf"]).toMatch(/>OUR BOOK<.*>Ann Hill<.*<dc:language>ar<.*direction="rtl"/s);
});

it("reads a chapter that is not well-formed, as reading systems do", () => {
  expect(passagesIn(epub, epubOf("<p>Salt & pepper<p>Tea"))).toEqual(["Our book", "Salt & pepper", "Tea"]);
});

it("refuses a book with DRM, but not one whose fonts are disguised", () => {
  const book = (algorithm: string) =>
    epubOf("Snow", {
      "META-INF/encryption.xml": `<encryption><EncryptionMethod Algorithm="${algorithm}"/></encryption>`,
    });
  expect(() => epub.spans(book("http://www.w3.org/2001/04/xmlenc#aes128-cbc"))).toThrow("DRM");
  expect(passagesIn(epub, book("http://www.idpf.org/2008/embedding"))).toEqual(["Our book", "Snow"]);
});

/** Small documents of Word, PowerPoint, OpenDocument and EPUB, and ways to look into them. */
import { strToU8, unzipSync, type Zippable, zipSync } from "fflate";

export type Members = Record<string, string | Uint8Array>;

/** As a careless program does it: `mimetype` is compressed, wherever it stands. */
export function zipped(members: Members): Uint8Array {
  const entries = Object.entries(members).map(([name, each]) => [
    name,
    typeof each === "string" ? strToU8(each) : each,
  ]);
  return zipSync(Object.fromEntries(entries) as Zippable, { level: 1 });
}

/** By another reader than ours, in the archive's order. */
export const unzipped = (file: Uint8Array): Record<string, string> =>
  Object.fromEntries(Object.entries(unzipSync(file)).map(([name, bytes]) => [name, Buffer.from(bytes).toString()]));

const OOXML = "http://schemas.openxmlformats.org";
const OOXML_NAMES = Object.entries({ w: "wordprocessingml", a: "drawingml", p: "presentationml" })
  .map(([prefix, name]) => `xmlns:${prefix}="${OOXML}/${name}/2006/main"`)
  .join(" ");

/** Each part is its name, the end of its content type, its root and what that holds. */
export type OfficePart = readonly [name: string, type: string, root: string, content: string];

function ooxmlPackage(parts: readonly OfficePart[]): Uint8Array {
  const types = parts.map(
    ([name, type]) =>
      `<Override PartName="/${name}" ContentType="application/vnd.openxmlformats-officedocument.${type}+xml"/>`,
  );
  const members = parts.map(([name, , root, content]) => [name, `<${root} ${OOXML_NAMES}>${content}</${root}>`]);
  return zipped({
    "[Content_Types].xml": `<Types>${types.join("")}</Types>`,
    ...Object.fromEntries(members),
    ...PICTURE,
  });
}

const PICTURE = { "media/picture.png": "Hello, this is no text." };

export const docxOf = (body: string, ...others: OfficePart[]): Uint8Array =>
  ooxmlPackage([["word/document.xml", "wordprocessingml.document.main", "w:document", body], ...others]);

export const pptxOf = (slide: string, ...others: OfficePart[]): Uint8Array =>
  ooxmlPackage([
    ["ppt/presentation.xml", "presentationml.presentation.main", "p:presentation", ""],
    ["ppt/slides/slide1.xml", "presentationml.slide", "p:sld", slide],
    ...others,
  ]);

export const odtOf = (body: string, styles = "", others: Members = {}): Uint8Array =>
  zipped({
    "content.xml": `<office:document-content><office:automatic-styles>${styles}</office:automatic-styles><office:text>${body}</office:text></office:document-content>`,
    mimetype: "application/vnd.oasis.opendocument.text",
    ...PICTURE,
    ...others,
  });

export const xhtmlOf = (body: string): string =>
  `<?xml version="1.0" encoding="UTF-8"?>\n<html xmlns="http://www.w3.org/1999/xhtml" xml:lang="en"><body>${body}</body></html>`;

export const epubOf = (chapter: string, others: Members = {}): Uint8Array =>
  zipped({
    "META-INF/container.xml": '<container><rootfile full-path="OPS/book.opf"/></container>',
    "OPS/book.opf": `<package><metadata><dc:title>Our book</dc:title><dc:creator>Ann Hill</dc:creator><dc:language>en</dc:language></metadata>
      <manifest><item href="nav.xhtml" media-type="application/xhtml+xml" properties="nav"/>
      <item href="toc.ncx" media-type="application/x-dtbncx+xml"/>
      <item id="one" href="../Text/part%201.xhtml" media-type="application/xhtml+xml"/></manifest>
      <spine page-progression-direction="ltr"><itemref idref="one"/></spine></package>`,
    "Text/part 1.xhtml": xhtmlOf(chapter),
    mimetype: "application/epub+zip",
    ...PICTURE,
    ...others,
  });

/** Reading and writing a document, and one of ten times its length, without a model. */
import { loadFormat } from "../../src/formats/registry.ts";
import { docxOf, epubOf, odtOf, pptxOf, xhtmlOf } from "../../test/support/documents.ts";
import { millisecondsFor } from "../round-trip.ts";

/** Some fifty pages. */
const PARAGRAPHS = Number(process.argv[2] ?? 500);
const WORDS = "The snow lay deep on the road that winter, and nobody in the village had seen a stranger for weeks. ";
const LINE = `<p>${WORDS}<b>One</b> came <a href="#a" title="At last">at last</a>.</p>\n`;
const runs = (w: string, bold: string): string =>
  `<${w}:p><${w}:r><${w}:t>${WORDS}</${w}:t></${w}:r><${w}:r>${bold}<${w}:t>One came.</${w}:t></${w}:r></${w}:p>`;

const FILES: Record<string, (count: number) => Uint8Array> = {
  docx: (count) => docxOf(runs("w", "<w:rPr><w:b/></w:rPr>").repeat(count)),
  pptx: (count) => pptxOf(runs("a", '<a:rPr b="1"/>').repeat(count)),
  odt: (count) => odtOf(`<text:p>${WORDS}<text:span text:style-name="B">One came.</text:span></text:p>`.repeat(count)),
  epub: (count) => epubOf(LINE.repeat(count)),
  html: (count) => Buffer.from(xhtmlOf(LINE.repeat(count)).replace(/^.*?<body>/s, "<!doctype html>")),
};

for (const [name, make] of Object.entries(FILES)) {
  const [format, usual, long] = [await loadFormat(name), make(PARAGRAPHS), make(10 * PARAGRAPHS)];
  millisecondsFor(format, long, 2);
  const [once, tenfold] = [millisecondsFor(format, usual, 30), millisecondsFor(format, long, 3)];
  console.log(`${name}: ${once.toFixed(0)} ms, and ${tenfold.toFixed(0)} ms: ${(tenfold / once).toFixed(1)} times`);
}

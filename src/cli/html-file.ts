/** An HTML page on its way into `translate`, with regard to the encoding that it declares. */
import { Readable } from "node:stream";
import { nameOf, readBytes } from "../files/bytes.ts";
import { openText, type Source, type TextOptions } from "../files/lines.ts";
import { declaredEncoding } from "../formats/html/encoding.ts";
import { MOST_HTML_CHARACTERS } from "../formats/html/tokens.ts";

/** No character takes more bytes, so the translator is sure to refuse a page that is cut here. */
const MOST_BYTES = 4 * (MOST_HTML_CHARACTERS + 2);

/**
 * `mark` is to stand before the translation, which is UTF-8 whatever the page declares. It is the byte-order mark that
 * the page had or now needs, since a browser believes that before a declaration.
 */
export async function readPage(input: Source, options: TextOptions): Promise<{ html: string; mark: string }> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readBytes(input)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_BYTES) break;
  }
  const declared = declaredEncoding(Buffer.concat(chunks).toString("latin1"));
  const file = await openText({ name: nameOf(input), stream: Readable.from(chunks) }, options, declared);
  let html = "";
  for await (const piece of file.markup()) {
    html += piece;
    if (html.length > MOST_HTML_CHARACTERS) break;
  }
  const declaresOther = !/^utf-?8$/i.test(declaredEncoding(html) ?? "utf-8");
  return { html, mark: file.isMarked || declaresOther ? "\ufeff" : "" };
}

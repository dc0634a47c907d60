/** An HTML page on its way into `translate`, with regard to the encoding that it declares. */
import { Readable } from "node:stream";
import sniffEncoding from "html-encoding-sniffer";
import { nameOf, readBytes } from "../files/bytes.ts";
import { openText, type Source, type TextOptions } from "../files/lines.ts";
import { MOST_HTML_CHARACTERS } from "../text/fault.ts";

/** No character takes more bytes, so the translator is sure to refuse a page that is cut here. */
const MOST_BYTES = 4 * (MOST_HTML_CHARACTERS + 2);
/** A meta tag, or what may hold the like of one as text. */
const METAS = /<meta[\s/][^<>]*>|<!--.*?(?:-->|$)|<(script|style|title|textarea)[\s>].*?(?:<\/\1|$)/gis;

/** The sniffer looks at 1,024 bytes, as a browser does at first. The browser then obeys the first tag that it parses. */
function declaredEncoding(page: string): string | undefined {
  for (const [tag] of page.matchAll(METAS)) {
    const encoding = /^<meta.*charset/is.test(tag) && sniffEncoding(Buffer.from(tag), { defaultEncoding: "" });
    if (encoding) return encoding;
  }
  return /^\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)/.exec(page)?.[1];
}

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

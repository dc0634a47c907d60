/** An HTML page on its way in and out of `translate`, with regard to the encoding that it declares. */
import { nameOf, peek, readBytes } from "../files/bytes.ts";
import { openText, type Source } from "../files/lines.ts";
import { MOST_HTML_CHARACTERS } from "../text/fault.ts";

const DECLARATION = /<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=\s*["']?([\w-]+)/i;

/** The standard name. As in a browser, a name that is not known counts for nothing. */
function declaredEncoding(html: string): string | undefined {
  const label = DECLARATION.exec(html.slice(0, 2048))?.[1];
  try {
    return label && new TextDecoder(label).encoding;
  } catch {
    return undefined;
  }
}

/** Reads no further than it takes for the translator to refuse a page. `encoding` overrides the page's own. */
export async function readPage(input: Source, encoding?: string): Promise<string> {
  const { head, chunks } = await peek(readBytes(input));
  const fallback = encoding ?? declaredEncoding(head.toString("latin1"));
  let html = "";
  for await (const piece of (await openText({ name: nameOf(input), stream: chunks }, fallback)).markup()) {
    html += piece;
    if (html.length > MOST_HTML_CHARACTERS) break;
  }
  return html;
}

/** The output is UTF-8 whatever the page declares. A browser believes a byte-order mark before a declaration. */
export function markedAsUtf8(html: string): string {
  return (declaredEncoding(html) ?? "utf-8") === "utf-8" ? html : `\ufeff${html}`;
}

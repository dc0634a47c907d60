/** The encoding that a page declares. */
import sniffEncoding from "html-encoding-sniffer";
import { XML_ENCODING } from "../../base/xml-declaration.ts";

/** A meta tag, or what may hold the like of one as text. */
const METAS = /<meta[\s/][^<>]*>|<!--.*?(?:-->|$)|<(script|style|title|textarea)[\s>].*?(?:<\/\1|$)/gis;

/** The sniffer looks at 1,024 bytes, as a browser does at first. The browser then obeys the first tag that it parses. */
export function declaredEncoding(page: string): string | undefined {
  for (const [tag] of page.matchAll(METAS)) {
    const encoding =
      /^<meta.*charset/is.test(tag) && sniffEncoding(new TextEncoder().encode(tag), { defaultEncoding: "" });
    if (encoding) return encoding;
  }
  return XML_ENCODING.exec(page)?.[2];
}

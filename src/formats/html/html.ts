/** HTML and XHTML files. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { TextFault } from "../../text/fault.ts";
import { TextFile } from "../edits.ts";
import { type Format, Malformed, type Span } from "../format.ts";
import { Rewritten, rewritesOf, spansOf, type Texts, textsByKey } from "../units.ts";
import { declaringUtf8 } from "../xml.ts";
import { declaredEncoding } from "./encoding.ts";
import { Page } from "./page.ts";
import { xhtmlTokens } from "./parse-xhtml.ts";

export class HtmlFile {
  private readonly file: TextFile;
  private readonly page: Page;
  private readonly declaresOther: boolean;

  constructor(bytes: Uint8Array, language?: string) {
    const asUtf8 = new TextDecoder().decode(bytes);
    const declared = getBOMEncoding(bytes) ? undefined : declaredEncoding(asUtf8);
    this.declaresOther = !/^utf/i.test(declared ?? "utf-8");
    // Many a page was saved as UTF-8 and kept its old declaration.
    this.file = new TextFile(bytes, asUtf8.includes("\ufffd") ? declared : undefined);
    try {
      this.page = new Page(this.file.text, language, xhtmlTokens);
    } catch (error) {
      throw error instanceof TextFault ? new Malformed(error.message) : error;
    }
  }

  spans(member?: string): Span[] {
    return spansOf(this.file, this.page.units, member);
  }

  spliced(texts: Texts, target?: string, member?: string): Uint8Array {
    const { file, page } = this;
    const edits = new Rewritten(file.text, [
      ...rewritesOf(page.units, texts, member),
      ...page.languageEdits(target),
    ]).edits();
    if (edits.length === 0 || !this.declaresOther) return file.edited(edits);
    // It is now UTF-8, and a browser believes a byte-order mark before a declaration.
    return file.edited([{ start: 0, end: 0, text: "\ufeff" }, ...declaringUtf8(file.text), ...edits]);
  }
}

export const html: Format = {
  layout: "running",
  spans: (file) => new HtmlFile(file).spans(),
  splice: (file, replacements, target) => new HtmlFile(file).spliced(textsByKey(replacements), target),
};

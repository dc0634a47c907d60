/** HTML and XHTML files. */
import { TextFault } from "../../text/fault.ts";
import type { RichText } from "../../text/rich.ts";
import { TextFile } from "../edits.ts";
import { type Format, Malformed, type Span } from "../format.ts";
import { Rewritten, rewritesOf, spansOf, textsByKey } from "../units.ts";
import { declaredEncoding } from "./encoding.ts";
import { Page } from "./page.ts";
import { xhtmlTokens } from "./parse-xhtml.ts";

export class HtmlFile {
  private readonly file: TextFile;
  private readonly page: Page;

  constructor(bytes: Uint8Array, language?: string) {
    this.file = new TextFile(bytes, declaredEncoding(new TextDecoder().decode(bytes)));
    try {
      this.page = new Page(this.file.text, language, xhtmlTokens);
    } catch (error) {
      throw error instanceof TextFault ? new Malformed(error.message) : error;
    }
  }

  spans(member?: string): Span[] {
    return spansOf(this.file, this.page.units, member);
  }

  spliced(texts: ReadonlyMap<string, RichText | undefined>, target?: string, member?: string): Uint8Array {
    const { file, page } = this;
    const edits = new Rewritten(file.text, [
      ...rewritesOf(page.units, texts, member),
      ...page.languageEdits(target),
    ]).edits();
    // It is now UTF-8, and a browser believes a byte-order mark before a declaration.
    const needsMark = file.isLegacy && edits.length > 0;
    return file.edited(needsMark ? [{ start: 0, end: 0, text: "\ufeff" }, ...edits] : edits);
  }
}

export const html: Format = {
  layout: "running",
  spans: (file) => new HtmlFile(file).spans(),
  splice: (file, replacements, target) => new HtmlFile(file).spliced(textsByKey(replacements), target),
};

/** Parses XML of any size. The parser reads no DTD and expands no entity beyond XML's own five. */
import { SaxesParser } from "saxes";
import { DragomanError } from "../base/errors.ts";
import { MAX_LINE_BYTES, type TextFile } from "../files/lines.ts";
import { withoutControls } from "../text/controls.ts";

export const MAX_XML_DEPTH = 100;
/** XML forbids them, but translation tools export them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being replaced
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f]|&#x0{0,6}1?[\da-f];|&#0{0,6}(?:[12]?\d|3[01]);/gi;
/** The parser takes all up to the next semicolon for an entity's name, and so would find the fault far too late. */
const BARE_AMPERSAND = /&(?!#?[\w.-]+;)/g;
/** It is shown an entity that it refuses on the spot, except in a comment or CDATA, where a bare & is allowed. */
const NAMELESS = "&;";

/** A name from a file, as a message may show it. */
export const shortened = (text = ""): string => withoutControls(text.slice(0, 40));

export interface XmlHandlers {
  /** The root has depth 1. */
  open(name: string, attributes: Readonly<Record<string, string | undefined>>, depth: number): void;
  close(name: string): void;
  text(text: string): void;
}

/** A file that is a long list of entries. */
export class XmlStream<Entry> {
  private readonly parser = new SaxesParser();
  private readonly entries: Entry[] = [];
  private entryEnd = 0;

  constructor(
    private readonly file: TextFile,
    private readonly entryTag: string,
  ) {}

  get line(): number {
    return this.parser.line;
  }

  refuse(cause: string): never {
    throw new DragomanError(`${this.file.name}, line ${this.line}: ${cause}`);
  }

  add(entry: Entry): void {
    this.entries.push(entry);
    this.entryEnd = this.parser.position;
  }

  /** The entries that the handlers add, in batches. */
  async *read(handlers: XmlHandlers): AsyncGenerator<Entry[]> {
    const { parser } = this;
    let depth = 0;
    parser.on("opentag", ({ name, attributes }) => {
      if (++depth > MAX_XML_DEPTH)
        this.refuse(`elements are nested over ${MAX_XML_DEPTH} deep. Export the file again.`);
      handlers.open(name, attributes, depth);
    });
    parser.on("closetag", ({ name }) => {
      depth--;
      handlers.close(name);
    });
    parser.on("text", handlers.text);
    parser.on("cdata", (text) => handlers.text(text.replaceAll(NAMELESS, "&")));
    parser.on("error", ({ message }) => this.refuse(explain(message)));

    let written = 0;
    for await (const piece of this.file.markup()) {
      const text = (written === 0 ? piece.trimStart() : piece).replace(CONTROLS, " ");
      parser.write(text.replace(BARE_AMPERSAND, NAMELESS));
      written += text.length;
      if (written - this.entryEnd > MAX_LINE_BYTES) {
        this.refuse(
          `no ${this.entryTag} has ended in ${MAX_LINE_BYTES / 2 ** 20} MiB. Look above for an unclosed element.`,
        );
      }
      yield this.entries.splice(0);
    }
    if (written > 0) parser.close();
  }
}

function explain(message: string): string {
  const cause = withoutControls(message.slice(0, 200)).replace(/^\d+:\d+: |\.$/g, "");
  if (cause === "undefined entity") {
    return "this entity is not one of XML's own, and others are never expanded or fetched. Write out its text.";
  }
  if (cause === "empty entity name") return "there is a bare &, which XML does not allow. Write it as &amp;.";
  if (cause.startsWith("unclosed tag")) {
    return `the XML ends too soon (${cause}). Download or export it again.`;
  }
  return `the XML is not well-formed (${cause}). Write & as &amp; and < as &lt;, or export the file again.`;
}

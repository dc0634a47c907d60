/** Parses a translation memory. The parser reads no DTD and expands no entity beyond XML's own five. */
import { SaxesParser } from "saxes";
import { DragomanError } from "../base/errors.ts";
import { MAX_LINE_BYTES, type TextFile } from "../files/lines.ts";
import { withoutControls } from "../text/controls.ts";
import { unwrapped } from "./pair.ts";

export interface Variant {
  language: string;
  text: string;
}

/** One sentence in several languages. */
export interface Unit {
  line: number;
  /** The language that the file calls its source, if it does. */
  original?: string;
  variants: Variant[];
}

export const MAX_XML_DEPTH = 100;
/** These hold the original document's markup, not words. */
const CODE_ELEMENTS = new Set(["bpt", "ept", "it", "ph", "ut"]);
/** XML forbids them, but translation tools export them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being replaced
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f]|&#x0{0,6}1?[\da-f];|&#0{0,6}(?:[12]?\d|3[01]);/gi;
/** The parser takes all up to the next semicolon for an entity's name, and so would find the fault far too late. */
const BARE_AMPERSAND = /&(?!#?[\w.-]+;)/g;
/** It is shown an entity that it refuses on the spot, except in a comment or CDATA, where a bare & is allowed. */
const NAMELESS = "&;";

export async function* readUnits(file: TextFile): AsyncGenerator<Unit[]> {
  const parser = new SaxesParser();
  const units: Unit[] = [];
  let unit: Unit | undefined;
  let original: string | undefined;
  let language = "";
  let segment: string | undefined;
  let [depth, codeDepth, unitEnd] = [0, 0, 0];

  function refuse(cause: string): never {
    throw new DragomanError(`${file.name}, line ${parser.line}: ${cause}`);
  }
  const tagOf = (text = ""): string => withoutControls(text.slice(0, 40));

  parser.on("opentag", ({ name, attributes }) => {
    if (++depth > MAX_XML_DEPTH) refuse(`elements are nested over ${MAX_XML_DEPTH} deep. Export the file again.`);
    if (depth === 1 && name !== "tmx") {
      refuse(`this XML starts with <${tagOf(name)}>, so it is not TMX. Export it as TMX, or as a table.`);
    }
    if (CODE_ELEMENTS.has(name)) codeDepth++;
    else if (name === "header") original = tagOf(attributes.srclang);
    else if (name === "tu") unit = { line: parser.line, original, variants: [] };
    else if (name === "tuv") language = tagOf(attributes["xml:lang"] ?? attributes.lang);
    else if (name === "seg") segment = "";
  });
  parser.on("closetag", ({ name }) => {
    depth--;
    if (CODE_ELEMENTS.has(name)) codeDepth--;
    else if (name === "seg") {
      if (language === "") refuse('this <tuv> names no language. Give it one, as in xml:lang="en".');
      unit?.variants.push({ language, text: unwrapped(segment ?? "") });
      segment = undefined;
    } else if (name === "tu" && unit) {
      units.push(unit);
      [unit, unitEnd] = [undefined, parser.position];
    }
  });
  const addText = (text: string): void => {
    if (segment !== undefined && codeDepth === 0) segment += text;
  };
  parser.on("text", addText);
  parser.on("cdata", (text) => addText(text.replaceAll(NAMELESS, "&")));
  parser.on("error", ({ message }) => refuse(explain(message)));

  let written = 0;
  for await (const piece of file.markup()) {
    const text = (written === 0 ? piece.trimStart() : piece).replace(CONTROLS, " ");
    parser.write(text.replace(BARE_AMPERSAND, NAMELESS));
    written += text.length;
    if (written - unitEnd > MAX_LINE_BYTES) {
      refuse(`no <tu> has ended in ${MAX_LINE_BYTES / 2 ** 20} MiB. Look above for an unclosed element.`);
    }
    yield units.splice(0);
  }
  if (written > 0) parser.close();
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

/** Parses a translation memory. */
import type { TextFile } from "../files/lines.ts";
import { unwrapped } from "./pair.ts";
import { shortened, XmlStream } from "./xml-stream.ts";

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

/** These hold the original document's markup, not words. */
const CODE_ELEMENTS = new Set(["bpt", "ept", "it", "ph", "ut"]);

export function readUnits(file: TextFile): AsyncGenerator<Unit[]> {
  const xml = new XmlStream<Unit>(file, "<tu>");
  let unit: Unit | undefined;
  let original: string | undefined;
  let language = "";
  let segment: string | undefined;
  let codeDepth = 0;

  return xml.read({
    open(name, attributes, depth) {
      if (depth === 1 && name !== "tmx") {
        const remedy = name === "xliff" ? "End its name in .xlf" : "Export it as TMX, or as a table";
        xml.refuse(`this XML starts with <${shortened(name)}>, so it is not TMX. ${remedy}.`);
      }
      if (CODE_ELEMENTS.has(name)) codeDepth++;
      else if (name === "header") original = shortened(attributes.srclang);
      else if (name === "tu") unit = { line: xml.line, original, variants: [] };
      else if (name === "tuv") language = shortened(attributes["xml:lang"] ?? attributes.lang);
      else if (name === "seg") segment = "";
    },
    close(name) {
      if (CODE_ELEMENTS.has(name)) codeDepth--;
      else if (name === "seg") {
        if (language === "") xml.refuse('this <tuv> names no language. Give it one, as in xml:lang="en".');
        unit?.variants.push({ language, text: unwrapped(segment ?? "") });
        segment = undefined;
      } else if (name === "tu" && unit) {
        xml.add(unit);
        unit = undefined;
      }
    },
    text(text) {
      if (segment !== undefined && codeDepth === 0) segment += text;
    },
  });
}

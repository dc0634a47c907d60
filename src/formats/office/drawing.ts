/** A paragraph of DrawingML, which holds the text of slides, and of charts and SmartArt in any document. */
import { childNamed, valueIn } from "../archive/xml-part.ts";
import type { Unit } from "../units.ts";
import { childrenOf, escapeText, localName, prefixOf, textIn, type XmlElement } from "../xml.ts";
import { endTagOf, field, type Inline, type Look, roleOfFont, spelling, startTagOf } from "./inline.ts";
import { paragraphUnits } from "./paragraph.ts";

const UNNOTICED = /^(lang|altLang|dirty|err|noProof|smtClean|smtId|kern|kumimoji|panose|pitchFamily|charset)$/;

function roleOf(properties: XmlElement | undefined): Look["role"] {
  const role = roleOfFont(valueIn(childNamed(properties, "latin"), "typeface"));
  const baseline = Number.parseFloat(valueIn(properties, "baseline") ?? "0");
  return baseline > 0 ? "raised" : baseline < 0 ? "lowered" : role;
}

function lookOf(run: XmlElement): Look {
  const properties = childNamed(run, "rPr");
  // A link must never pass for the plain look, which any word of the translation may get.
  const weight = childNamed(properties, "hlinkClick") ? " ".repeat(2000) : "";
  return {
    key: properties ? spelling(properties, UNNOTICED).slice(properties.name.length) + weight : "",
    before: properties ? [startTagOf(run), properties] : [startTagOf(run)],
    after: [endTagOf(run)],
    role: roleOf(properties),
  };
}

function inlineOf(element: XmlElement): Inline {
  const [name, text] = [localName(element), childNamed(element, "t")];
  const words = text ? textIn(text) : "";
  if (name === "r") return { words: words.replaceAll("\n", " "), look: lookOf(element) };
  if (name === "fld") return field(valueIn(element, "type") === "slidenum" ? "2" : words, [element]);
  return { kind: name === "br" ? "pause" : "name", content: [element] };
}

export function drawingParagraph(paragraph: XmlElement): Unit[] {
  const children = childrenOf(paragraph).filter((child) => !/^(pPr|endParaRPr)$/.test(localName(child)));
  const text = `${prefixOf(paragraph)}t`;
  return paragraphUnits(
    { start: children[0]?.start ?? 0, end: children.at(-1)?.end ?? 0 },
    () => children.map(inlineOf),
    (words) => `<${text}>${escapeText(words)}</${text}>`,
  );
}

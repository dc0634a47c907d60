/** Paragraphs take the direction of the target's script. Left to right is every format's default. */
import { childNamed } from "../archive/xml-part.ts";
import type { Edit } from "../edits.ts";
import { attributeOf, childrenOf, localName, prefixOf, type XmlElement, type XmlFile } from "../xml.ts";
import { withComplexTwin } from "./right-to-left.ts";
import { isCodeParagraph, isOn } from "./word.ts";

/** Word refuses properties that are out of the schema's order. */
const BEFORE_BIDI = new Set(
  (
    "pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd tabs " +
    "suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN"
  ).split(" "),
);

/** It rewrites the start tag's ">", and so lies outside the passage that may follow. */
function withFirstChild(file: XmlFile, parent: XmlElement, xml: string): Edit {
  const { contentStart, end } = parent;
  if (contentStart === end) return file.withContent(parent, xml);
  return { start: contentStart - 1, end: contentStart, text: `>${xml}` };
}

export function turnedInWord(file: XmlFile, element: XmlElement, isRightToLeft: boolean): Edit[] {
  const [name, w] = [localName(element), prefixOf(element)];
  if (!isRightToLeft)
    return /^(bidi|rtl)$/.test(name) && isOn(element) ? [file.withAttribute(element, `${w}val`, "0")] : [];
  if (/^(b|i|sz)$/.test(name)) return withComplexTwin(file, element);
  if (name !== "p" || isCodeParagraph(element)) return [];
  const [properties, bidi] = [childNamed(element, "pPr"), `<${w}bidi/>`];
  if (!properties) return [withFirstChild(file, element, `<${w}pPr>${bidi}</${w}pPr>`)];
  const old = childNamed(properties, "bidi");
  if (old) return [{ start: old.start, end: old.end, text: bidi }];
  const before = childrenOf(properties).findLast((child) => BEFORE_BIDI.has(localName(child)));
  return [before ? { start: before.end, end: before.end, text: bidi } : withFirstChild(file, properties, bidi)];
}

export function turnedInDrawing(file: XmlFile, element: XmlElement, isRightToLeft: boolean): Edit[] {
  const name = localName(element);
  if (!isRightToLeft) {
    const isTurned = /^(lvl\d)?pPr$/.test(name) && /^(1|true)$/.test(attributeOf(element, "rtl") ?? "");
    return isTurned ? [file.withAttribute(element, "rtl", "0")] : [];
  }
  if (name !== "p" || !childNamed(element, "r")) return [];
  const properties = childNamed(element, "pPr");
  if (properties) return [file.withAttribute(properties, "rtl", "1")];
  return [withFirstChild(file, element, `<${prefixOf(element)}pPr rtl="1"/>`)];
}

export function turnedInOdt(file: XmlFile, element: XmlElement, isRightToLeft: boolean): Edit[] {
  const [MODE, ALIGNMENT] = ["style:writing-mode", "fo:text-align"];
  const [opposite, wanted] = isRightToLeft ? [/^lr(-tb)?$/, "rl-tb"] : [/^rl(-tb)?$/, "lr-tb"];
  // Paragraphs that name no direction have their page's.
  const mode = attributeOf(element, MODE) ?? (element.name === "style:page-layout-properties" ? "lr" : "");
  const edits = opposite.test(mode) ? [file.withAttribute(element, MODE, wanted)] : [];
  if (element.name !== "style:paragraph-properties") return edits;
  // To LibreOffice "start" is the left, whatever the direction.
  const alignment = attributeOf(element, ALIGNMENT) ?? (element.parent?.name === "style:default-style" ? "start" : "");
  const isStranded = isRightToLeft
    ? /^(start|left)$/.test(alignment)
    : edits.length > 0 && /^(end|right)$/.test(alignment);
  return isStranded ? [...edits, file.withAttribute(element, ALIGNMENT, isRightToLeft ? "right" : "left")] : edits;
}

/** XHTML is XML: there <a id="x"/> is closed, and CDATA is no comment. */
import { decodeHTMLAttribute } from "entities/decode";
import { Malformed } from "../format.ts";
import { localName, treeOf, type XmlElement } from "../xml.ts";
import { checkElements, type Element, type Token } from "./tokens.ts";

/** Undefined if it is not well-formed. */
function rootOf(source: string): XmlElement | undefined {
  try {
    // Its DTD defines HTML's entities, which the parser would not know.
    return treeOf({ text: source.replace(/&(?=\w+;)/g, "_"), malformed: (fault) => new Malformed(fault) });
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

export function xhtmlTokens(source: string): Token[] | undefined {
  const tokens: Token[] = [];
  let count = 0;

  function add(node: XmlElement, parent?: Element): void {
    checkElements(++count);
    const { start, contentStart, contentEnd, end } = node;
    const attributes = node.attributes.map(({ name, start, end }) => {
      return { name, value: decodeHTMLAttribute(source.slice(start, end)), start: start - 1, end: end + 1 };
    });
    const name = localName(node).toLowerCase();
    const element = { name, attributes, parent, start, isForeign: parent?.isForeign || /^(svg|math)$/.test(name) };
    tokens.push({ kind: contentStart === end ? "empty" : "start", element, start, end: contentStart });
    for (const child of node.children) {
      if (child.kind === "element") add(child, element);
      else
        tokens.push({ kind: child.kind === "text" ? "text" : "comment", element, start: child.start, end: child.end });
    }
    if (contentEnd < end) tokens.push({ kind: "end", element, start: contentEnd, end });
  }

  const root = rootOf(source);
  if (root) add(root);
  return root && tokens;
}

/** XML as a light tree that knows where each node stands in its file. It is strict, and expands no declared entity. */
import { SaxesParser } from "saxes";
import { counted } from "../base/wording.ts";
import { XML_ENCODING } from "../base/xml-declaration.ts";
import { withoutControls } from "../text/controls.ts";
import type { Span as Stretch } from "../text/marked.ts";
import { type Edit, TextFile } from "./edits.ts";
import { escapeAttribute } from "./xml-escapes.ts";

export { escapeAttribute, escapeText, legalInXml } from "./xml-escapes.ts";

export const MOST_XML_DEPTH = 256;
/** A thousand pages of Word have about 1,500,000. A tree of many more would not fit into Node's heap. */
const MOST_NODES = 5_000_000;

/** The offsets are those of the value, between its quotes. */
export interface XmlAttribute extends Stretch {
  readonly name: string;
  readonly value: string;
}

/** Its tags are text[start .. contentStart] and text[contentEnd .. end]. In <a/> the last three are equal. */
export interface XmlElement extends Stretch {
  readonly kind: "element";
  /** With its prefix, as written. */
  readonly name: string;
  readonly attributes: readonly XmlAttribute[];
  readonly children: readonly XmlNode[];
  readonly parent?: XmlElement;
  readonly contentStart: number;
  readonly contentEnd: number;
}

/** The offsets take in the delimiters. An `entity` is a reference to one that the file declares. */
export interface XmlLeaf extends Stretch {
  readonly kind: "text" | "cdata" | "comment" | "instruction" | "entity";
  /** Decoded, with "\n" for each line end. For an entity, its name. */
  readonly text: string;
}

export type XmlNode = XmlElement | XmlLeaf;
type OpenElement = { -readonly [K in keyof XmlElement]: XmlElement[K] } & { children: XmlNode[] };

/** No XML can hold it, so it is free to stand round the name of a declared entity. */
const FENCE = "\uffff";

export class XmlFile extends TextFile {
  readonly root: XmlElement;

  constructor(bytes: Uint8Array) {
    super(bytes, XML_ENCODING.exec(String.fromCharCode(...bytes.subarray(0, 200)))?.[2]);
    this.root = treeOf(this);
  }

  /** A stretch as it stands in the file. */
  written({ start, end }: Stretch): string {
    return this.text.slice(start, end);
  }

  startTag({ start, contentStart }: XmlElement): string {
    return this.text.slice(start, contentStart);
  }

  endTag({ contentEnd, end }: XmlElement): string {
    return this.text.slice(contentEnd, end);
  }

  /** `content` is XML. */
  withContent({ name, contentStart, contentEnd, end }: XmlElement, content: string): Edit {
    if (contentEnd < end || content === "") return { start: contentStart, end: contentEnd, text: content };
    return { start: end - 2, end, text: `>${content}</${name}>` };
  }

  /** Changes an attribute, or adds it after the others. */
  withAttribute(element: XmlElement, name: string, value: string): Edit {
    const old = element.attributes.find((attribute) => attribute.name === name);
    if (old) return { start: old.start, end: old.end, text: escapeAttribute(value, this.text[old.end]) };
    const at = (element.attributes.at(-1)?.end ?? element.start + element.name.length) + 1;
    return { start: at, end: at, text: ` ${name}="${escapeAttribute(value)}"` };
  }

  /** A file in an older encoding becomes UTF-8, and says so. */
  override edited(edits: readonly Edit[]): Uint8Array {
    const changes = edits.filter((edit) => edit.text !== this.written(edit));
    return super.edited(this.isLegacy && changes.length > 0 ? [...declaringUtf8(this.text), ...changes] : changes);
  }
}

export function declaringUtf8(xml: string): Edit[] {
  const [, before, name] = XML_ENCODING.exec(xml) ?? [];
  return before ? [{ start: before.length, end: before.length + name.length, text: "UTF-8" }] : [];
}

export function treeOf(file: Pick<TextFile, "text" | "malformed">): XmlElement {
  const { text: source } = file;
  const parser = new SaxesParser({ position: false });
  const open: OpenElement[] = [];
  let attributes: XmlAttribute[] = [];
  let root: XmlElement | undefined;
  let closed = "";
  let nodes = 0;
  /** The end of the last node. */
  let taken = 0;

  function count(): void {
    if (++nodes <= MOST_NODES) return;
    throw file.malformed(`has more than ${counted(MOST_NODES, "element")}, attributes and texts. Split it.`, taken);
  }

  function addLeaf(kind: XmlLeaf["kind"], text: string, end: number): void {
    count();
    if (end > taken) open.at(-1)?.children.push({ kind, text, start: taken, end });
    taken = end;
  }

  parser.on("doctype", (doctype) => {
    for (const [, name] of doctype.matchAll(/<!ENTITY\s+([^\s%]+)/g)) parser.ENTITIES[name] ??= FENCE + name + FENCE;
  });
  parser.on("attribute", ({ name, value }) => {
    count();
    const end = parser.position - 1;
    const start = source.lastIndexOf(source[end], end - 1) + 1;
    attributes.push({ name, value: value.replace(/\uffff(.*?)\uffff/g, "&$1;"), start, end });
  });
  parser.on("opentag", ({ name }) => {
    const [start, end, parent] = [source.lastIndexOf("<", parser.position - 1), parser.position, open.at(-1)];
    if (open.length >= MOST_XML_DEPTH) throw file.malformed(`nests more than ${MOST_XML_DEPTH} elements.`, start);
    count();
    const children: XmlNode[] = [];
    const kind = "element";
    const element: OpenElement = {
      kind,
      name,
      attributes,
      children,
      parent,
      start,
      contentStart: end,
      contentEnd: end,
      end,
    };
    parent?.children.push(element);
    open.push(element);
    root ??= element;
    [attributes, taken] = [[], end];
  });
  parser.on("closetag", ({ name }) => {
    const element = open.pop() as OpenElement;
    [element.contentEnd, element.end, taken, closed] = [taken, parser.position, parser.position, name];
  });
  parser.on("text", (text) => {
    const pieces = text.split(FENCE);
    for (let i = 1; i < pieces.length; i += 2) {
      addLeaf("text", pieces[i - 1], source.indexOf(`&${pieces[i]};`, taken));
      addLeaf("entity", pieces[i], taken + pieces[i].length + 2);
    }
    addLeaf("text", pieces[pieces.length - 1], parser.position - 1);
  });
  parser.on("cdata", (text) => addLeaf("cdata", text, parser.position));
  // The parser tells of a comment before it reads the ">".
  parser.on("comment", (text) => addLeaf("comment", text, parser.position + 1));
  parser.on("processinginstruction", ({ body }) => addLeaf("instruction", body, parser.position));
  parser.on("error", ({ message }) => {
    const at = Math.min(parser.position, source.length) - 1;
    // The parser takes all up to the next semicolon for an entity's name, and so finds a bare "&" far too late.
    const bare = /entity|unclosed|unexpected end/.test(message) ? /^(?!<!)[^&]*&(?!#?[\w.-]+;)/ : undefined;
    const ampersand = bare?.exec(source.slice(taken, at + 1).replace(/&(?=#?[\w.-]+;)/g, " "))?.[0].length;
    if (ampersand) throw file.malformed('has a bare "&", which XML forbids. Write "&amp;".', taken + ampersand - 1);
    const cause = message === "unexpected close tag." ? `<${closed}> is not closed.` : message;
    throw file.malformed(`is not well-formed XML: ${withoutControls(cause.slice(0, 100))} Mend it.`, Math.max(at, 0));
  });
  parser.write(source).close();
  return root as XmlElement;
}

export const attributeOf = (element: XmlElement | undefined, name: string): string | undefined =>
  element?.attributes.find((attribute) => attribute.name === name)?.value;

export const localName = ({ name }: { readonly name: string }): string => name.slice(name.indexOf(":") + 1);

/** With its colon. */
export const prefixOf = ({ name }: XmlElement): string => name.slice(0, name.indexOf(":") + 1);

/** Those that are elements, or that have this name. */
export const childrenOf = (element: XmlElement | undefined, name?: string): XmlElement[] =>
  (element?.children ?? []).filter(
    (node): node is XmlElement => node.kind === "element" && (name === undefined || node.name === name),
  );

/** An element and all those within it, in the file's order. */
export function elementsIn(element: XmlElement, found: XmlElement[] = []): XmlElement[] {
  found.push(element);
  for (const node of element.children) if (node.kind === "element") elementsIn(node, found);
  return found;
}

/** All the characters within a node. */
export function textIn(node: XmlNode): string {
  if (node.kind === "element") return node.children.map(textIn).join("");
  return node.kind === "text" || node.kind === "cdata" ? node.text : "";
}

/** A member of XML, and the passages in it that are plain strings. */
import { writeRich } from "../../text/rich.ts";
import type { Edit } from "../edits.ts";
import { isProse } from "../prose.ts";
import { inFileOrder, Rewritten, rewritesOf, spansOf, type Unit } from "../units.ts";
import { elementsIn, escapeAttribute, escapeText, localName, textIn, type XmlElement, XmlFile } from "../xml.ts";
import type { Part } from "./parts.ts";

/** What a format finds in each element. */
export interface Reader {
  units(element: XmlElement): readonly Unit[];
  languageEdits(element: XmlElement, target: string): readonly Edit[];
}

export const xmlPart =
  (readerOf: (file: XmlFile) => Reader) =>
  (bytes: Uint8Array): Part => {
    const file = new XmlFile(bytes);
    const [reader, elements] = [readerOf(file), elementsIn(file.root)];
    const units = elements.flatMap((element) => reader.units(element)).sort(inFileOrder);
    return {
      spans: (member) => spansOf(file, units, member),
      spliced(texts, target, member) {
        const languageEdits = target ? elements.flatMap((element) => reader.languageEdits(element, target)) : [];
        const rewrites = [...rewritesOf(units, texts, member, target), ...languageEdits];
        return file.edited(new Rewritten(file.text, rewrites).edits());
      },
    };
  };

/** An attribute's value, whatever its prefix. */
export const valueIn = (element: XmlElement | undefined, name: string): string | undefined =>
  element?.attributes.find((attribute) => localName(attribute) === name)?.value;

export const childNamed = (element: XmlElement | undefined, name: string): XmlElement | undefined =>
  element?.children.find((node): node is XmlElement => node.kind === "element" && localName(node) === name);

export function ancestorNamed({ parent }: XmlElement, names: RegExp): XmlElement | undefined {
  return parent && (names.test(localName(parent)) ? parent : ancestorNamed(parent, names));
}

/** Programs fill a picture's description with its file's name or address. */
const hasWords = (text: string): boolean => isProse(text) && !/^\S+\.\w{3,4}$|^(\w+:\/\/|[A-Z]:\\)/.test(text);

/** The text of an element that holds nothing else. */
export function contentUnits(element: XmlElement): Unit[] {
  const words = textIn(element).replace(/[ \t\n]+/g, " ");
  if (!hasWords(words) || element.children.some(({ kind }) => kind !== "text" && kind !== "cdata")) return [];
  const [start, end] = [element.contentStart, element.contentEnd];
  return [{ start, end, text: [words], write: (text) => escapeText(writeRich(text)) }];
}

export function attributeUnits(file: XmlFile, element: XmlElement, names: readonly string[]): Unit[] {
  return element.attributes
    .filter((attribute) => names.includes(localName(attribute)) && hasWords(attribute.value))
    .map(({ start, end, value }) => ({
      ...{ start, end, text: [value] },
      write: (text) => escapeAttribute(writeRich(text), file.text[end]),
    }));
}

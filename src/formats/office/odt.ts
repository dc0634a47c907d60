/** OpenDocument's text files. */
import { archiveFormat, type Contents, lacking, rootOf } from "../archive/parts.ts";
import { ancestorNamed, contentUnits, type Reader, xmlPart } from "../archive/xml-part.ts";
import { locked, type Zip } from "../archive/zip.ts";
import type { Edit } from "../edits.ts";
import type { Unit } from "../units.ts";
import {
  attributeOf,
  elementsIn,
  escapeText,
  localName,
  textIn,
  type XmlElement,
  type XmlFile,
  type XmlNode,
} from "../xml.ts";
import { field, type Inline, type Kept, type Look, wrapped } from "./inline.ts";
import { officeLanguage } from "./language.ts";
import { PLAIN, Styles } from "./odt-styles.ts";
import { paragraphUnits, type WriteWords } from "./paragraph.ts";
import { turnedInOdt } from "./turning.ts";

const PLAIN_STRINGS = /^(svg:(title|desc)|dc:title|text:index-title-template)$/;
/** A wider gap parts two columns. */
const MOST_SPACES = 8;
/** It stands for a space that was written as <text:s/>, and so is not collapsed. No XML can hold it. */
const KEPT_SPACE = "\uffff";

/** The starts and ends of comments, bookmarks and tracked insertions, with the attribute that pairs them. */
const RANGES = new Map<string, readonly [Kept["kind"], string]>([
  ["office:annotation", ["open", "office:name"]],
  ["office:annotation-end", ["close", "office:name"]],
  ["text:bookmark-start", ["open", "text:name"]],
  ["text:bookmark-end", ["close", "text:name"]],
  ["text:reference-mark-start", ["open", "text:name"]],
  ["text:reference-mark-end", ["close", "text:name"]],
  ["text:change-start", ["open", "text:change-id"]],
  ["text:change-end", ["close", "text:change-id"]],
]);

/** Other cross-references show a number or a page. Since no markup may go into it, it is a passage of its own. */
const quotesItsTarget = (element: XmlElement): boolean =>
  /^text:(bookmark|reference)-ref$/.test(element.name) && attributeOf(element, "text:reference-format") === "text";

function inlinesOf(node: XmlNode, look: Look, styles: Styles): Inline[] {
  if (node.kind === "text" || node.kind === "cdata") return [{ words: node.text, look }];
  const content = [...look.before, node, ...look.after];
  if (node.kind !== "element") return [{ kind: node.kind === "entity" ? "name" : "unseen", content }];
  const { name } = node;
  const inner = (own: Look): Inline[] => node.children.flatMap((child) => inlinesOf(child, own, styles));
  if (name === "text:span") return inner(styles.within(node, look));
  if (name === "text:a" || name === "text:meta") return wrapped(node, inner(look));
  if (name === "text:soft-page-break") return [];
  const spaces = name === "text:s" ? Number(attributeOf(node, "text:c") ?? 1) : 0;
  if (spaces >= 1 && spaces <= MOST_SPACES) return [{ words: KEPT_SPACE.repeat(spaces), look }];
  if (/^text:(s|tab|line-break)$/.test(name)) return [{ kind: "pause", content }];
  if (name === "text:note" || name.startsWith("draw:")) return [{ kind: "symbol", content }];
  const [kind, pairing] = RANGES.get(name) ?? [];
  if (kind && pairing) return [{ kind, pair: attributeOf(node, pairing) ?? node, isLoose: true, content }];
  return [field(textIn(node).trim(), content)];
}

/** White space counts once, however many elements it runs through, and not at all at the start. */
function collapsed(inlines: readonly Inline[]): Inline[] {
  let isAfterSpace = true;
  return inlines.map((inline) => {
    if (inline.kind) {
      isAfterSpace &&= inline.kind === "open" || inline.kind === "close" || inline.kind === "unseen";
      return inline;
    }
    const words = inline.words.replace(/[ \t\r\n]+/g, " ").replace(isAfterSpace ? /^ / : /^/, "");
    if (words !== "") isAfterSpace = words.endsWith(" ");
    return { ...inline, words: words.replaceAll(KEPT_SPACE, " ") };
  });
}

const writeWords: WriteWords = (words, before = " ", isLast) =>
  escapeText(words).replace(/[ \t\n]/g, (space, at: number, all: string) => {
    if (space !== " ") return space === "\t" ? "<text:tab/>" : "<text:line-break/>";
    return (all[at - 1] ?? before) === " " || (isLast && at === all.length - 1) ? "<text:s/>" : " ";
  });

function unitsOf(element: XmlElement, styles: Styles): Unit[] {
  if (quotesItsTarget(element)) return contentUnits(element);
  const isParagraph = element.name === "text:p" || element.name === "text:h";
  if (!isParagraph && !PLAIN_STRINGS.test(element.name)) return [];
  if (ancestorNamed(element, /^tracked-changes$/)) return [];
  // In a chart's table, a description is the address of a cell.
  if (!isParagraph)
    return element.parent?.name === "draw:g" && element.parent.parent?.name === "table:table-cell"
      ? []
      : contentUnits(element);
  if (styles.of(element).role === "code") return [];
  const read = (): Inline[] => collapsed(element.children.flatMap((child) => inlinesOf(child, PLAIN, styles)));
  return paragraphUnits({ start: element.contentStart, end: element.contentEnd }, read, writeWords);
}

function languageEditsOf(file: XmlFile, element: XmlElement, target: string): Edit[] {
  if (element.name === "dc:language") return [file.withContent(element, officeLanguage(target).tag)];
  if (element.name !== "style:text-properties") return [];
  const { language, region = "none", group } = officeLanguage(target);
  const nameOf = (what: string): string => (group === "western" ? `fo:${what}` : `style:${what}-${group}`);
  const old = attributeOf(element, nameOf("language"));
  // "zxx" marks what is in no language, such as code.
  if (element.parent?.name !== "style:default-style" && (old === undefined || old === "zxx")) return [];
  return [
    file.withAttribute(element, nameOf("language"), language),
    file.withAttribute(element, nameOf("country"), region),
  ];
}

function reader(file: XmlFile): Reader {
  const styles = new Styles(file.root);
  return {
    units: (element) => unitsOf(element, styles),
    languageEdits: (element, target) => [
      ...languageEditsOf(file, element, target),
      ...turnedInOdt(file, element, officeLanguage(target).isRightToLeft),
    ],
  };
}

function contentsOf(zip: Zip): Contents {
  const manifest = rootOf(zip, "META-INF/manifest.xml");
  if (manifest && elementsIn(manifest).some((element) => localName(element) === "encryption-data")) throw locked();
  if (!zip.find("content.xml")) throw lacking("content.xml", "an OpenDocument file");
  // Headers and footers are among the styles, and each chart has a folder.
  const own = ["content.xml", "styles.xml", "meta.xml"].flatMap((name) => zip.find(name) ?? []);
  const objects = zip.members.filter(({ name, size }) => name.endsWith("/content.xml") && size > 0);
  return new Map([...own, ...objects].map((member) => [member, xmlPart(reader)]));
}

export const odt = archiveFormat(contentsOf);

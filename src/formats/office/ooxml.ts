/** Word's and PowerPoint's files. They are one kind of package, and either may hold the other's charts and shapes. */
import { archiveFormat, type Contents, lacking, rootOf } from "../archive/parts.ts";
import {
  ancestorNamed,
  attributeUnits,
  childNamed,
  contentUnits,
  type Reader,
  valueIn,
  xmlPart,
} from "../archive/xml-part.ts";
import type { Zip } from "../archive/zip.ts";
import type { Edit } from "../edits.ts";
import type { Unit } from "../units.ts";
import { attributeOf, childrenOf, localName, prefixOf, type XmlElement, type XmlFile } from "../xml.ts";
import { drawingParagraph } from "./drawing.ts";
import { officeLanguage } from "./language.ts";
import { turnedInDrawing, turnedInWord } from "./turning.ts";
import { type DropCaps, dropCapsIn, wordParagraph } from "./word.ts";

const TYPES = "[Content_Types].xml";
/** The ends of the content types that hold text or a language, in reading order. */
const PARTS = [
  /(wordprocessingml|presentationml|ms-word|ms-powerpoint)\..*main\+xml$/i,
  /(wordprocessingml\.(header|footer|footnotes|endnotes|numbering|styles)|presentationml\.slide)\+xml$/,
  /(notesSlide|slideLayout|slideMaster|chart|chartshapes|chartex|diagramData|diagramDrawing)\+xml$/,
  /(comments|core-properties)\+xml$/,
];
/** By element: descriptions of pictures and tables, tips of links, choices of lists, and watermarks. */
const ATTRIBUTES = new Map(
  Object.entries({
    ...{ docPr: ["descr", "title"], cNvPr: ["descr", "title"], shape: ["alt"], textpath: ["string"] },
    ...{ hyperlink: ["tooltip"], hlinkClick: ["tooltip"], listItem: ["displayText"] },
    ...{ tblCaption: ["val"], tblDescription: ["val"] },
  }),
);

function isWords(element: XmlElement): boolean {
  const declaration = `xmlns:${prefixOf(element)}`.slice(0, -1);
  let scope: XmlElement | undefined = element;
  while (scope && attributeOf(scope, declaration) === undefined) scope = scope.parent;
  return attributeOf(scope, declaration)?.includes("wordprocessingml") ?? false;
}

/** In a slide's template it only prompts the author: "Click to add a title". */
function isPrompt(paragraph: XmlElement, { root }: XmlFile): boolean {
  const shape = /^sld(Layout|Master)$/.test(localName(root)) ? ancestorNamed(paragraph, /^sp$/) : undefined;
  return childNamed(childNamed(childNamed(shape, "nvSpPr"), "nvPr"), "ph") !== undefined;
}

/** A list's label, such as "Chapter %1". */
function labelUnits(file: XmlFile, element: XmlElement): Unit[] {
  const label = valueIn(element, "val") ?? "";
  const text = label
    .split(/(%\d)/)
    .map((part, i) => (i % 2 === 0 ? part : ({ kind: "number", written: part } as const)));
  return /\p{L}{3}/u.test(label)
    ? attributeUnits(file, element, ["val"]).map((unit) => ({ ...unit, text: text.filter(Boolean) }))
    : [];
}

function unitsOf(file: XmlFile, element: XmlElement, dropCaps: DropCaps): Unit[] {
  const [name, root] = [localName(element), localName(file.root)];
  if (name === "p")
    return isWords(element)
      ? wordParagraph(element, dropCaps)
      : isPrompt(element, file)
        ? []
        : drawingParagraph(element);
  if (name === "lvlText") return labelUnits(file, element);
  const isLabel =
    root === "chartSpace" && /^(v|pt)$/.test(name) && ancestorNamed(element, /^(tx|str[A-Z].*|multiLvl.*)$/);
  const isComment = root === "cmLst" && name === "text";
  // A cover page shows these, and Word fills them in again.
  const isProperty = root === "coreProperties" && /^(title|subject|description)$/.test(name);
  if (isLabel || isComment || isProperty) return contentUnits(element);
  const attributes = ATTRIBUTES.get(name);
  return attributes && !ancestorNamed(element, /^(del|moveFrom)$/) ? attributeUnits(file, element, attributes) : [];
}

/** Word's runs inherit their language from the defaults, of which any level may be missing. */
function defaultLanguage(file: XmlFile, target: string): Edit[] {
  const w = prefixOf(file.root);
  const path = ["docDefaults", "rPrDefault", "rPr", "lang"];
  let holder = file.root;
  for (let next = childNamed(holder, path[0]); next; next = childNamed(holder, path[0])) {
    holder = next;
    path.shift();
  }
  if (path.pop() === undefined) return [];
  const attributes = languageAttributes(target).map(([name, tag]) => ` ${w}${name}="${tag}"`);
  const xml = path.reduceRight(
    (inner, name) => `<${w}${name}>${inner}</${w}${name}>`,
    `<${w}lang${attributes.join("")}/>`,
  );
  if (holder.contentStart === holder.end) return [file.withContent(holder, xml)];
  // The schema has the language after a run's other properties, and each of the levels first among its siblings.
  const later = childrenOf(holder).find((child) => path.length > 0 || prefixOf(child) !== w);
  return [{ start: later?.start ?? holder.contentEnd, end: later?.start ?? holder.contentEnd, text: xml }];
}

function languageAttributes(target: string): [name: string, tag: string][] {
  const { tag, group } = officeLanguage(target);
  const names = { western: ["val"], asian: ["val", "eastAsia"], complex: ["val", "bidi"] }[group];
  return names.map((name) => [name, tag]);
}

function languageEditsOf(file: XmlFile, element: XmlElement, target: string): Edit[] {
  const [name, root] = [localName(element), localName(file.root)];
  if (name === "styles" && element === file.root) return defaultLanguage(file, target);
  if (name === "language" && root === "coreProperties") return [file.withContent(element, officeLanguage(target).tag)];
  if (name === "lang" && element.parent && localName(element.parent) === "rPr") {
    return languageAttributes(target).map(([name, tag]) => file.withAttribute(element, prefixOf(element) + name, tag));
  }
  const namesOne = /^(rPr|endParaRPr|defRPr)$/.test(name) && attributeOf(element, "lang") !== undefined;
  if (!(namesOne || (root === "sld" && element.name === "a:rPr")) || isPrompt(element, file)) return [];
  return [file.withAttribute(element, "lang", officeLanguage(target).tag)];
}

function directionEditsOf(file: XmlFile, element: XmlElement, target: string): Edit[] {
  if (!/^(p|bidi|rtl|b|i|sz|(lvl\d)?pPr)$/.test(localName(element))) return [];
  return (isWords(element) ? turnedInWord : turnedInDrawing)(file, element, officeLanguage(target).isRightToLeft);
}

function reader(file: XmlFile): Reader {
  const dropCaps = dropCapsIn(file.root);
  return {
    units: (element) => unitsOf(file, element, dropCaps),
    languageEdits: (element, target) => [
      ...languageEditsOf(file, element, target),
      ...directionEditsOf(file, element, target),
    ],
  };
}

function contentsOf(zip: Zip): Contents {
  const types = rootOf(zip, TYPES);
  if (!types) throw lacking(TYPES, "a file of Word or PowerPoint");
  const declared = childrenOf(types).map((entry) => ({
    member: zip.find(attributeOf(entry, "PartName")?.slice(1) ?? ""),
    rank: PARTS.findIndex((type) => type.test(attributeOf(entry, "ContentType") ?? "")),
  }));
  // Some writers make the main part's type the default for ".xml".
  const main = zip.find("word/document.xml") ?? zip.find("ppt/presentation.xml");
  const parts = [{ member: main, rank: 0 }, ...declared].flatMap(({ member, rank }) =>
    member && rank >= 0 ? [{ member, rank }] : [],
  );
  if (!parts.some(({ rank }) => rank === 0)) throw lacking("document or presentation", "a file of Word or PowerPoint");
  const byNumber = new Intl.Collator("en", { numeric: true });
  parts.sort((a, b) => a.rank - b.rank || byNumber.compare(a.member.name, b.member.name));
  return new Map(parts.map(({ member }) => [member, xmlPart(reader)]));
}

export const ooxml = archiveFormat(contentsOf);

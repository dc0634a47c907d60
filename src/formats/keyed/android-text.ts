/** The text of an Android resource, which is escaped twice: for XML, and by the rules of Android's own compiler. */
import { decodeXML } from "entities/decode";
import { type Code, type RichText, tidy } from "../../text/rich.ts";
import { argumentWithin, withArguments, writingArguments } from "../printf.ts";
import { HTML_TAG, htmlTag, type Tag, withPairs } from "../tag-pairs.ts";
import { escapeText, localName, textIn, type XmlElement, type XmlFile } from "../xml.ts";
import { verbatim } from "./data.ts";

const REFERENCE = /^(@(null|empty)|@[+*]?([\w.]+:)?\w+\/[\w.]+|\?([\w.]+:)?(\w+\/)?[\w.]+)$/;
const SPECIAL = /\\u([\da-fA-F]{4})|\\(.)|"|([ \t\r\n]+)/gs;

/** Double quotes are not shown. Outside them, a run of whitespace is one space. */
function unescaper(): (written: string) => string {
  let isQuoted = false;
  return (written) =>
    written.replace(SPECIAL, (_, hex?: string, escaped?: string, spaces?: string) => {
      if (hex) return String.fromCharCode(Number.parseInt(hex, 16));
      if (escaped) return { n: "\n", t: "\t" }[escaped] ?? escaped;
      if (spaces) return isQuoted ? spaces : " ";
      isQuoted = !isQuoted;
      return "";
    });
}

/** Markup as codes, and between them the characters that XML gives. */
function partsIn(file: XmlFile, parent: XmlElement): (string | Tag)[] {
  return parent.children.flatMap((node): (string | Tag)[] => {
    if (node.kind === "entity") return [{ kind: "name", written: file.written(node) }];
    if (node.kind !== "element") return [textIn(node)];
    const written = file.written(node);
    if (localName(node) === "g") return [{ kind: "name", written, ...argumentWithin(textIn(node)) }];
    if (node.children.length === 0) return [{ kind: node.name === "br" ? "pause" : "unseen", written }];
    const [start, pairsAs] = [file.startTag(node), `<${node.start}`];
    const open: Tag = { ...argumentWithin(start), kind: "open", written: start, pairsAs };
    return [open, ...partsIn(file, node), { kind: "close", written: file.endTag(node), pairsAs }];
  });
}

export function readAndroidText(file: XmlFile, element: XmlElement): RichText {
  const parts = [...tidy(partsIn(file, element))];
  const trim = (at: number, spaces: RegExp): void => {
    if (typeof parts[at] === "string") parts[at] = parts[at].replace(spaces, "");
  };
  trim(0, /^[ \t\r\n]+/);
  trim(parts.length - 1, /(?<![\\ \t\r\n])[ \t\r\n]+$/);
  if (parts.length === 1 && typeof parts[0] === "string" && REFERENCE.test(parts[0])) return verbatim(parts[0]);

  const unescaped = unescaper();
  // HTML for the app to parse is only text to the XML. Its quotes stay as they are, escaped or not.
  const read = (piece: string, i: number): string | Tag =>
    i % 2 === 0
      ? unescaped(piece)
      : { ...argumentWithin(piece), ...htmlTag(piece), written: escapeText(piece), reads: unescaped(piece) };
  const text = parts.flatMap((part): (string | Tag)[] =>
    typeof part === "string" ? part.split(HTML_TAG).map(read) : [part],
  );
  return withArguments(tidy(withPairs(text)));
}

const LETTERS: Record<string, string> = { "\n": "\\n", "\t": "\\t", "\\": "\\\\", "'": "\\'", '"': '\\"' };
const unicodeEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

function escaped(words: string, isFirst: boolean, isLast: boolean): string {
  const text = words
    .replace(/[\\'"\p{Cc}\ufffe\uffff]|[^\S \u00a0]/gu, (character) => LETTERS[character] ?? unicodeEscape(character))
    .replace(/(?<= ) /g, unicodeEscape);
  const started = isFirst ? text.replace(/^ /, unicodeEscape) : text;
  return escapeText(isLast ? started.replace(/ $/, unicodeEscape) : started);
}

/** `inCdata` is granted unless the text holds elements or entities of the XML itself. */
export function writeAndroidText(text: RichText, inCdata: boolean): string {
  const parts = tidy(writingArguments(text));
  const isXml = (code: Code): boolean => /^(<|&(?!lt;))/.test(code.written);
  const firstShown = parts.findIndex((part) => typeof part === "string" || !/^(open|close|unseen)$/.test(part.kind));
  const xml = parts
    .map((part, i) => {
      if (typeof part !== "string") return isXml(part) ? part.written : part.written.replaceAll("<", "&lt;");
      const written = escaped(part, i === 0, i === parts.length - 1);
      return i === firstShown ? written.replace(/^[@?]/, "\\$&") : written;
    })
    .join("");
  if (!inCdata || parts.some((part) => typeof part !== "string" && isXml(part))) return xml;
  return `<![CDATA[${decodeXML(xml).replaceAll("]]>", "]]]]><![CDATA[>")}]]>`;
}

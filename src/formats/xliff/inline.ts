/** The inline codes of XLIFF 1.2 and 2.0, and the conventions by which Angular names its own. */
import { type Code, type RichText, tidy, writeRich } from "../../text/rich.ts";
import { type Tag, withPairs } from "../tag-pairs.ts";
import { attributeOf, escapeText, localName, textIn, type XmlElement, type XmlFile } from "../xml.ts";

/** These hold text to translate. All others hold native code, or nothing. */
const ENCLOSING = /^(g|pc|mrk)$/;
const STARTS = /^(bx|bpt|sc|sm)$/;
const ENDS = /^(ex|ept|ec|em)$/;
/** A line that an editor wrapped, and indented. */
const WRAP = /((?<=\S)[ \t]*\n[ \t]+(?=\S))/;

function codeFor(element: XmlElement, written: string): Tag {
  const name = localName(element);
  const first = (...names: string[]): string => names.map((each) => attributeOf(element, each)).find(Boolean) ?? "";
  if (STARTS.test(name)) return { kind: "open", written, pairsAs: first("rid", "id") };
  if (ENDS.test(name)) return { kind: "close", written, pairsAs: first("rid", "startRef", "id") };
  if (name === "it" || name === "cp") return { kind: "unseen", written };

  const [label, shown] = [first("equiv", "id"), first("equiv-text", "disp") || textIn(element)];
  const [, side, tag] = /^(START|CLOSE)_(.+?)(?:_\d+)?$/.exec(label) ?? [];
  if (side) return { kind: side === "START" ? "open" : "close", written, pairsAs: tag };
  if (/\b(x-)?(lb|br)$/.test(first("ctype", "subType")) || /^(LINE_BREAK|<br\b)/.test(shown || label)) {
    return { kind: "pause", written };
  }
  if (/^</.test(shown) || first("ctype", "type") === "image") return { kind: "symbol", written };
  const isCount = !/^ICU/.test(label) && /count|length|number|total|^%[\d$l]*d$/i.test(shown);
  return { kind: isCount ? "number" : "name", written };
}

function partsIn(file: XmlFile, parent: XmlElement): (string | Tag)[] {
  return parent.children.flatMap((node): (string | Tag)[] => {
    if (node.kind === "entity") return [{ kind: "name", written: file.written(node) }];
    if (node.kind !== "element") return [textIn(node)];
    const isKept = attributeOf(node, "translate") === "no" || attributeOf(node, "mtype") === "protected";
    if (isKept) return [{ kind: "name", written: file.written(node) }];
    if (!ENCLOSING.test(localName(node))) return [codeFor(node, file.written(node))];
    if (node.children.length === 0) return [{ kind: "unseen", written: file.written(node) }];
    const pairsAs = `<${node.start}`;
    const open: Tag = { kind: "open", written: file.startTag(node), pairsAs };
    return [open, ...partsIn(file, node), { kind: "close", written: file.endTag(node), pairsAs }];
  });
}

export function readInline(file: XmlFile, element: XmlElement, keepsSpaces: boolean): RichText {
  const text = tidy(withPairs(partsIn(file, element)));
  if (keepsSpaces) return text;
  const wrap = (written: string): Code => ({
    kind: "spelling",
    written: written.replace("\n", file.lineEnd),
    reads: " ",
  });
  return text.flatMap((part) =>
    typeof part === "string" ? part.split(WRAP).map((piece, i) => (i % 2 === 0 ? piece : wrap(piece))) : [part],
  );
}

export const writeInline = ({ lineEnd }: XmlFile, text: RichText): string =>
  writeRich(text, (words) => escapeText(words).replaceAll("\n", lineEnd));

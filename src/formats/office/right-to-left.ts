/** Word takes a run's direction from its `rtl`, not from its letters. Without it, stops and brackets go astray. */
import { childNamed } from "../archive/xml-part.ts";
import type { Edit } from "../edits.ts";
import { childrenOf, localName, prefixOf, type XmlElement, type XmlFile } from "../xml.ts";
import { isWords, type Kept, type Markup, startTagOf } from "./inline.ts";

const RIGHT_TO_LEFT = String.raw`\p{sc=Arab}\p{sc=Hebr}\p{sc=Thaa}\p{sc=Nkoo}\p{sc=Syrc}\p{sc=Adlm}\p{sc=Rohg}`;
const HAS_RIGHT_TO_LEFT = new RegExp(`[${RIGHT_TO_LEFT}]`, "u");
/** Latin words, with all that lies between them. */
const LATIN = new RegExp(String.raw`(\p{sc=Latn}(?:[^${RIGHT_TO_LEFT}]*[\p{sc=Latn}\d])?)`, "u");
/** Word refuses properties that are out of the schema's order. */
const FROM_RTL_ON = /^(rtl|cs|em|lang|eastAsianLayout|specVanish|oMath|rPrChange)$/;

/** A run's start tag and properties, with `rtl` among them. */
export function rightToLeftStartOf(run: XmlElement): Markup {
  const [w, properties] = [prefixOf(run), childNamed(run, "rPr")];
  const all = childrenOf(properties);
  const at = all.findIndex((each) => FROM_RTL_ON.test(localName(each)) || prefixOf(each) !== w);
  const [earlier, later] = at < 0 ? [all, []] : [all.slice(0, at), all.slice(at)];
  const others = later.filter((each) => localName(each) !== "rtl");
  return [startTagOf(run), `<${w}rPr>`, ...earlier, `<${w}rtl/>`, ...others, `</${w}rPr>`];
}

/** All but Latin words and code goes from right to left, in a paragraph that has such letters at all. */
export function inDirectedRuns(pieces: Kept["content"]): Kept["content"] {
  if (!pieces.some((piece) => isWords(piece) && HAS_RIGHT_TO_LEFT.test(piece.words))) return pieces;
  return pieces.flatMap((piece): Kept["content"] => {
    const isCode = isWords(piece) && piece.look.role && !HAS_RIGHT_TO_LEFT.test(piece.words);
    if (!isWords(piece) || !piece.look.beforeRightToLeft || isCode) return [piece];
    const looks = [{ ...piece.look, before: piece.look.beforeRightToLeft() }, piece.look];
    return piece.words.split(LATIN).flatMap((words, i) => (words === "" ? [] : { words, look: looks[i % 2] }));
  });
}

/** Such a run is bold, italic or large only by `bCs`, `iCs` and `szCs`, so each follows its twin. */
export function withComplexTwin(file: XmlFile, property: XmlElement): Edit[] {
  const { name, parent, start, end } = property;
  if (!parent || localName(parent) !== "rPr" || childNamed(parent, `${localName(property)}Cs`)) return [];
  const attributes = file
    .startTag(property)
    .slice(1 + name.length)
    .replace(/\/?>$/, "");
  return [{ start, end, text: `${file.written(property)}<${name}Cs${attributes}/>` }];
}

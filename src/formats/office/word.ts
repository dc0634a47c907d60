/** A paragraph of Word. */
import { childNamed, valueIn } from "../archive/xml-part.ts";
import { isOneLetter } from "../drop-cap.ts";
import type { Unit } from "../units.ts";
import { childrenOf, elementsIn, escapeText, localName, prefixOf, textIn, type XmlElement } from "../xml.ts";
import {
  CODE_STYLE,
  endTagOf,
  field,
  type Inline,
  type Kept,
  type Look,
  roleOfFont,
  spelling,
  startTagOf,
  wrapped,
} from "./inline.ts";
import { paragraphUnits } from "./paragraph.ts";
import { rightToLeftStartOf } from "./right-to-left.ts";
import { type FieldPiece, showsProse, withFields } from "./word-fields.ts";

/** Properties of a run that spelling checkers, keyboards and converters from PDF set, and that a reader does not notice. */
const UNNOTICED = /^(lang|noProof|kern|spacing|w|bCs|iCs|szCs|webHidden|snapToGrid|ligatures)$/;
const WRAPPERS = /^(hyperlink|ins|moveTo|smartTag|customXml|dir|bdo)$/;
const RANGE = /^(commentRange|bookmark|perm|moveToRange)(Start|End)$/;
/** Word works these out anew. */
const STALE = /^(proofErr|lastRenderedPageBreak|softHyphen)$/;
const IN_RUNS: readonly (readonly [RegExp, Kept["kind"]])[] = [
  [/^(tab|ptab|br|cr)$/, "pause"],
  [/^(sym|drawing|pict|AlternateContent|(foot|end)noteRef(erence)?)$/, "symbol"],
  [/^(object|ruby|pgNum|(day|month|year)(Short|Long))$/, "name"],
];

export const isOn = (property: XmlElement | undefined): boolean =>
  property !== undefined && !/^(0|false|off)$/.test(valueIn(property, "val") ?? "");

function roleOf(properties: XmlElement | undefined): Look["role"] {
  const setting = (name: string, attribute = "val"): string => valueIn(childNamed(properties, name), attribute) ?? "";
  if (isOn(childNamed(properties, "vanish"))) return "hidden";
  if (CODE_STYLE.test(setting("rStyle")) || /Tok$/.test(setting("rStyle"))) return "code";
  const position = setting("vertAlign");
  return position === "superscript"
    ? "raised"
    : position === "subscript"
      ? "lowered"
      : roleOfFont(setting("rFonts", "ascii"));
}

function lookOf(run: XmlElement): Look {
  const properties = childNamed(run, "rPr");
  const key = childrenOf(properties)
    .filter((property) => !UNNOTICED.test(localName(property)) && (localName(property) !== "rtl" || isOn(property)))
    .map((property) => spelling(property, /^(hint|cs|cstheme|eastAsia|eastAsiaTheme)$/))
    .filter((property) => !property.endsWith("rFonts"))
    .join();
  const before = properties ? [startTagOf(run), properties] : [startTagOf(run)];
  return {
    key,
    before,
    after: [endTagOf(run)],
    role: roleOf(properties),
    beforeRightToLeft: () => rightToLeftStartOf(run),
  };
}

function piecesOfRun(run: XmlElement): FieldPiece[] {
  const look = lookOf(run);
  return childrenOf(run).flatMap((child): FieldPiece[] => {
    const name = localName(child);
    if (name === "rPr" || STALE.test(name)) return [];
    if (name === "t") return [{ words: textIn(child).replaceAll("\n", " "), look }];
    if (name === "noBreakHyphen") return [{ words: "-", look }];
    const kind = IN_RUNS.find(([names]) => names.test(name))?.[1] ?? "unseen";
    const [step, instruction] = [valueIn(child, "fldCharType"), name === "instrText" ? textIn(child) : undefined];
    return [{ kind, step, instruction, content: [...look.before, child, ...look.after] }];
  });
}

function piecesOf(element: XmlElement): FieldPiece[] {
  const name = localName(element);
  const inner = (holder = element): Inline[] => childrenOf(holder).flatMap(piecesOf);
  const holder = name === "sdt" ? childNamed(element, "sdtContent") : undefined;
  if (STALE.test(name)) return [];
  if (name === "r") return piecesOfRun(element);
  if (holder) return wrapped(element, inner(holder), holder);
  if (WRAPPERS.test(name) || (name === "fldSimple" && showsProse(valueIn(element, "instr") ?? ""))) {
    // A smart tag's properties must stay its first child.
    const [first] = childrenOf(element);
    if (!first || !/Pr$|fldData$/.test(first.name)) return wrapped(element, inner());
    return wrapped(element, inner().slice(1), { ...element, contentStart: first.end });
  }
  if (name === "fldSimple") return [field(textIn(element).trim(), [element])];
  const [, range, side] = RANGE.exec(name) ?? [];
  if (range) {
    const pair = `${range} ${valueIn(element, "id")}`;
    return [{ kind: side === "Start" ? "open" : "close", pair, isLoose: true, content: [element] }];
  }
  return [{ kind: name.startsWith("oMath") ? "name" : "unseen", content: [element] }];
}

/** Word sets a drop cap in a paragraph of its own. Its run, both for that paragraph and for the one that goes on. */
export type DropCaps = ReadonlyMap<XmlElement, XmlElement>;

export function dropCapsIn(root: XmlElement): DropCaps {
  const dropCaps = new Map<XmlElement, XmlElement>();
  for (const paragraphs of elementsIn(root).map((element) => childrenOf(element))) {
    for (const [i, paragraph] of paragraphs.entries()) {
      const frame = childNamed(childNamed(paragraph, "pPr"), "framePr");
      if (!/^(drop|margin)$/.test(valueIn(frame, "dropCap") ?? "") || dropCaps.has(paragraph)) continue;
      const [run, next] = [childNamed(paragraph, "r"), paragraphs[i + 1]];
      const isAlone = run && isOneLetter(textIn(paragraph).trim()) && piecesOfRun(run).every(({ words }) => words);
      if (isAlone && next?.name === paragraph.name && childNamed(next, "r"))
        dropCaps.set(paragraph, run).set(next, run);
    }
  }
  return dropCaps;
}

export const isCodeParagraph = (paragraph: XmlElement): boolean =>
  CODE_STYLE.test(valueIn(childNamed(childNamed(paragraph, "pPr"), "pStyle"), "val") ?? "");

export function wordParagraph(paragraph: XmlElement, dropCaps: DropCaps): Unit[] {
  const run = dropCaps.get(paragraph);
  if (run?.parent === paragraph || isCodeParagraph(paragraph)) return [];
  const properties = childNamed(paragraph, "pPr");
  const children = childrenOf(paragraph).filter((child) => child !== properties);
  const text = `${prefixOf(paragraph)}t`;
  const start = children[0]?.start ?? 0;
  return paragraphUnits(
    { start: run?.start ?? start, end: children.at(-1)?.end ?? 0 },
    () => withFields(children.flatMap(piecesOf)),
    (words) => `<${text} xml:space="preserve">${escapeText(words)}</${text}>`,
    run && { words: textIn(run).trim(), look: lookOf(run), after: [{ start: run.end, end: start }] },
  );
}

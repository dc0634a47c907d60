/** XLIFF 1.2 and 2.0. A translation goes into the `target` beside its `source`, and a machine's awaits a review. */
import { mayBeSame } from "../../languages/language.ts";
import { type RichText, writeRich } from "../../text/rich.ts";
import { withBars } from "../bars.ts";
import type { Edit } from "../edits.ts";
import type { Entry, Format, Outline, Replacement, Span } from "../format.ts";
import { indentAt, removals } from "../keyed/layout.ts";
import { uniqueKeys } from "../keys.ts";
import { attributeOf, childrenOf, elementsIn, localName, textIn, type XmlElement, XmlFile } from "../xml.ts";
import { readInline, writeInline } from "./inline.ts";

/** A `trans-unit` of 1.2, or a `segment` of 2.0. */
interface Segment extends Pick<Span, "key" | "text" | "translation"> {
  readonly element: XmlElement;
  /** What a new target follows. */
  readonly source: XmlElement;
  readonly target?: XmlElement;
  /** The target is in another language than the one that is wanted. */
  readonly isForeign: boolean;
  readonly isFinal: boolean;
}

const named = (parent: XmlElement, name: string): XmlElement[] =>
  childrenOf(parent).filter((each) => localName(each) === name);
const inherited = (element: XmlElement | undefined, name: string): string | undefined =>
  element && (attributeOf(element, name) ?? inherited(element.parent, name));

/** For a file that names no target language: whether its targets only repeat their sources, as in Symfony's English. */
function targetsAreOriginals(file: XmlElement): boolean {
  const targets = elementsIn(file).filter((each) => localName(each) === "target" && textIn(each) !== "");
  const isCopy = (target: XmlElement): boolean =>
    named(target.parent as XmlElement, "source").some((source) => textIn(source) === textIn(target));
  return targets.filter(isCopy).length > 0.9 * targets.length;
}

class XliffFile extends XmlFile {
  readonly isVersion2: boolean;

  constructor(bytes: Uint8Array) {
    super(bytes);
    if (localName(this.root) !== "xliff") throw this.malformed("has no <xliff> at its root.", this.root.start);
    this.isVersion2 = attributeOf(this.root, "version")?.startsWith("2") ?? false;
  }

  segments(wanted?: string): Segment[] {
    const files = named(this.root, "file");
    const unique = uniqueKeys();
    return files.flatMap((file) => {
      const prefix = files.length > 1 ? `${attributeOf(file, "original") ?? attributeOf(file, "id")}|` : "";
      const units = elementsIn(file).filter((each) => localName(each) === (this.isVersion2 ? "unit" : "trans-unit"));
      const isOriginal = targetsAreOriginals(file);
      return units.flatMap((unit) => {
        const parts = this.isVersion2 ? named(unit, "segment") : [unit];
        return parts.flatMap((part, i) => {
          const key = unique(`${prefix}${attributeOf(unit, "id") ?? ""}${parts.length > 1 ? `[${i}]` : ""}`);
          return inherited(unit, "translate") === "no" ? [] : this.segmentOf(part, key, isOriginal, wanted);
        });
      });
    });
  }

  private segmentOf(element: XmlElement, key: string, isOriginal: boolean, wanted?: string): Segment[] {
    const [[source], [target]] = [
      [...named(element, "seg-source"), ...named(element, "source")],
      named(element, "target"),
    ];
    if (!source) throw this.malformed(`has a <${element.name}> with no <source>. Add one.`, element.start);
    const read = (each: XmlElement): RichText => readInline(this, each, inherited(each, "xml:space") === "preserve");
    const [from, stated] = (this.isVersion2 ? ["srcLang", "trgLang"] : ["source-language", "target-language"]).map(
      (name) => inherited(element, name),
    );
    const [own, present] = [read(source), target ? read(target) : []];
    const to = stated ?? (isOriginal ? from : undefined);
    const isForeign = Boolean(wanted && to && !mayBeSame(to, wanted));
    // Symfony's source may be only a key, with the source language's text as its target.
    const text = isForeign && from && to && mayBeSame(from, to) && present.length > 0 ? present : own;

    const state = attributeOf(this.isVersion2 ? element : target, "state") ?? "";
    const isFinal = !isForeign && (/^(final|signed-off)$/.test(state) || attributeOf(element, "approved") === "yes");
    const isDraft = !isFinal && /^(new|initial|needs-)/.test(state);
    const isTranslated = !isForeign && present.length > 0 && !(/^(new|needs-translation)$/.test(state) && !isFinal);
    const translation = isTranslated ? { text: present, isDraft } : undefined;
    return [{ key, text, translation, element, source, target, isForeign, isFinal: isFinal && isTranslated }];
  }
}

/** Angular gives each plural or select a unit of its own, and knows no quoting in it. */
const ANGULAR_MESSAGE = /^\s*\{VAR_(PLURAL|SELECT)/;

function spans(bytes: Uint8Array, target?: string): Span[] {
  const file = new XliffFile(bytes);
  return file.segments(target).map(({ key, text, translation, source }) => ({
    ...{ key, line: file.placeOf(source.start).line },
    text: text.length === 1 && typeof text[0] === "string" ? withBars(text[0], target) : text,
    ...(translation && { translation }),
    ...(ANGULAR_MESSAGE.test(writeRich(text)) && { syntax: "icu-literal" }),
  }));
}

function editsOf(file: XliffFile, segment: Segment, replacement: Replacement | undefined, language?: string): Edit[] {
  const { element, source, target, translation, isForeign, isFinal } = segment;
  if ((!replacement && !isForeign) || (isFinal && !replacement?.isReviewed)) return [];
  if (!replacement?.text?.length) {
    if (!target || !(translation || isForeign)) return [];
    const isStated = file.isVersion2 && attributeOf(element, "state") !== undefined;
    const reset = isStated ? [file.withAttribute(element, "state", "initial")] : [];
    return [...reset, ...removals(file.text, [target], new Set([target]))];
  }
  const content = writeInline(file, replacement.text);
  if (translation && content === writeInline(file, translation.text)) return [];

  const state = file.isVersion2 || replacement.isReviewed ? "translated" : "needs-review-translation";
  const edits = file.isVersion2 ? [file.withAttribute(element, "state", state)] : [];
  if (isForeign && attributeOf(element, "approved") === "yes")
    edits.push(file.withAttribute(element, "approved", "no"));
  if (target) {
    if (!file.isVersion2) edits.push(file.withAttribute(target, "state", state));
    if (language && isForeign && attributeOf(target, "xml:lang"))
      edits.push(file.withAttribute(target, "xml:lang", language));
    return [...edits, file.withContent(target, content)];
  }
  const name = source.name.replace(/(seg-)?source$/, "target");
  const [indent, spaces] = [indentAt(file.text, source.start), attributeOf(source, "xml:space")];
  const attributes =
    (spaces === "preserve" ? ' xml:space="preserve"' : "") + (file.isVersion2 ? "" : ` state="${state}"`);
  const text = `${indent === undefined ? "" : file.lineEnd + indent}<${name}${attributes}>${content}</${name}>`;
  return [...edits, { start: source.end, end: source.end, text }];
}

function splice(bytes: Uint8Array, replacements: readonly Replacement[], target?: string): Uint8Array {
  const file = new XliffFile(bytes);
  const byKey = new Map(replacements.map((replacement) => [replacement.key, replacement]));
  const edits = file.segments(target).flatMap((segment) => editsOf(file, segment, byKey.get(segment.key), target));

  const [name, holders] = file.isVersion2 ? ["trgLang", [file.root]] : ["target-language", named(file.root, "file")];
  const labels = holders.flatMap((holder) => {
    const stated = attributeOf(holder, name);
    return target === undefined || (stated && mayBeSame(stated, target))
      ? []
      : [file.withAttribute(holder, name, target)];
  });
  return file.edited([...labels, ...edits]);
}

function outline(bytes: Uint8Array, target?: string): Outline {
  const file = new XliffFile(bytes);
  const keys = new Map(file.segments(target).map(({ element, key }) => [element, key]));
  const isAlone = named(file.root, "file").length === 1;

  function entryOf(element: XmlElement): Entry {
    const kind = localName(element);
    const id = ["original", "id", "resname"].map((name) => attributeOf(element, name)).find(Boolean);
    const own = { name: (kind === "file" && isAlone ? undefined : id) ?? kind, start: element.start, end: element.end };
    if (!kind.endsWith("unit")) {
      const members = childrenOf(element).filter((each) => /^(file|body|group|(trans-)?unit)$/.test(localName(each)));
      return { ...own, members: members.map(entryOf) };
    }
    const parts = file.isVersion2 ? named(element, "segment") : [element];
    const sources = parts.flatMap((part) => named(part, "source")).map(({ start, end }) => ({ start, end }));
    return { ...own, keys: parts.flatMap((part) => keys.get(part) ?? []), sources };
  }
  return { file, root: entryOf(file.root) };
}

function languages(bytes: Uint8Array): { source?: string; target?: string } {
  const { root, isVersion2 } = new XliffFile(bytes);
  const names = isVersion2 ? ["srcLang", "trgLang"] : ["source-language", "target-language"];
  const [source, target] = names.map((name) => inherited(named(root, "file")[0], name) || undefined);
  return { source, target };
}

export const xliff: Format = { layout: "bilingual", spans, splice, outline, languages };

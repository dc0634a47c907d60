/** Xcode's string catalogue, which holds all of an app's languages. It gains one, and the others stay as they are. */
import type { Node } from "jsonc-parser";
import { standardCode } from "../../languages/language.ts";
import { writeRich } from "../../text/rich.ts";
import { type Edit, TextFile } from "../edits.ts";
import type { Format, Replacement, Span } from "../format.ts";
import { jsonTreeOf, type Property, propertiesOf, stretchOf, valueIn } from "../json-tree.ts";
import { gapBefore, indentAt, removals } from "../keyed/layout.ts";
import { uniqueKeys } from "../keys.ts";
import { writingArguments } from "../printf.ts";
import { at, differInShape, type Localization, textOf, type Unit, unitsOf, withUnit } from "./variations.ts";

interface Entry {
  readonly property: Property;
  readonly source: Localization;
  readonly present?: Property;
  readonly translated?: Localization;
  readonly units: readonly (Unit & { readonly key: string })[];
}

const dataOf = (node: Node): unknown =>
  node.type === "object"
    ? Object.fromEntries(propertiesOf(node).map(({ name, value }) => [name, dataOf(value)]))
    : (node.children?.map(dataOf) ?? node.value);

function entriesOf(file: TextFile, target?: string): { entries: Entry[]; spelling?: string } {
  const tree = jsonTreeOf(file);
  const [language, strings] = [valueIn(tree, "sourceLanguage")?.value, valueIn(tree, "strings")];
  if (typeof language !== "string" || strings?.type !== "object") {
    throw file.malformed('lacks "sourceLanguage" or "strings", so it is no string catalogue.', tree?.offset ?? 0);
  }
  const unique = uniqueKeys();
  const spelling = target && spellingOf(target, strings);
  const entries = propertiesOf(strings).flatMap((property) => {
    const { name, value } = property;
    if (name === "" || value.type !== "object" || valueIn(value, "shouldTranslate")?.value === false) return [];
    const localizations = propertiesOf(valueIn(value, "localizations"));
    const [own, present] = [language, spelling].map((code) => localizations.find((each) => each.name === code));
    const [given, translated] = [own, present].map((each) => each && at(dataOf(each.value) as Localization, []));
    const source = given ?? { stringUnit: { value: name } };
    const units = unitsOf(source, target).map((unit) => {
      const names = unit.path.filter((step) => !/^(variations|substitutions|plural|device)$/.test(step));
      return { ...unit, key: unique(name + names.map((step) => `[${step}]`).join("")) };
    });
    return [{ property, source, present, translated, units }];
  });
  return { entries, spelling };
}

/** As the catalogue already spells it: it may have "zh-Hans" where "zh" is asked for. */
function spellingOf(target: string, strings: Node): string {
  const codes = new Set(
    propertiesOf(strings).flatMap(({ value }) => propertiesOf(valueIn(value, "localizations")).map(({ name }) => name)),
  );
  if (codes.has(target)) return target;
  return [...codes].find((code) => standardCode(code) === standardCode(target)) ?? target;
}

function translationOf({ source, translated }: Entry, { path }: Unit): Span["translation"] {
  const isOwnShape = translated && differInShape(source, translated);
  const found = at(translated, (isOwnShape && unitsOf(translated).at(-1)?.path) || path);
  const text = found && textOf(found);
  return text?.length ? { text, isDraft: /^(new|needs_review)$/.test(found?.stringUnit?.state ?? "") } : undefined;
}

function spans(bytes: Uint8Array, target?: string): Span[] {
  const file = new TextFile(bytes);
  return entriesOf(file, target).entries.flatMap((entry) =>
    entry.units.map((unit): Span => {
      const { path: _, ...span } = unit;
      const translation = translationOf(entry, unit);
      return { ...span, line: file.placeOf(entry.property.node.offset).line, ...(translation && { translation }) };
    }),
  );
}

function localizationOf(entry: Entry, replacements: ReadonlyMap<string, Replacement>): Localization | undefined {
  const { source, translated, units } = entry;
  const changes = units.flatMap((unit) => {
    const replacement = replacements.get(unit.key);
    const [value, present] = [replacement?.text, translationOf(entry, unit)?.text].map(
      (text) => text && writeRich(writingArguments(text)),
    );
    const state = replacement?.isReviewed ? "translated" : "needs_review";
    return replacement && value !== present
      ? [{ unit, stringUnit: value === undefined ? value : { state, value } }]
      : [];
  });
  if (changes.length === 0) return translated;
  // An app that finds some parts of a string looks no further for the rest, so a machine's go together.
  const isMachines = !translated && changes.every(({ stringUnit }) => stringUnit?.state !== "translated");
  if (isMachines && changes.length < units.length) return undefined;
  let localization = translated && differInShape(source, translated) ? undefined : translated;
  for (const { unit, stringUnit } of changes) localization = withUnit(localization, source, unit.path, stringUnit);
  return localization;
}

function splice(bytes: Uint8Array, replacements: readonly Replacement[], target?: string): Uint8Array {
  const file = new TextFile(bytes);
  const { entries, spelling: language } = entriesOf(file, target);
  if (language === undefined) return bytes;
  const byKey = new Map(replacements.map((replacement) => [replacement.key, replacement]));
  const { text, lineEnd } = file;
  const colon = /"(\s*:\s*)/.exec(text)?.[1] ?? " : ";
  const step = /[\r\n]([ \t]+)"/.exec(text)?.[1] ?? "";
  const newLine = (indent: string): string => (step === "" ? "" : lineEnd + indent);

  function written(name: string, value: unknown, indent: string): string {
    const key = JSON.stringify(name) + colon;
    if (typeof value !== "object" || value === null || Array.isArray(value)) return key + JSON.stringify(value);
    const members = Object.entries(value).map((field) => newLine(indent + step) + written(...field, indent + step));
    return `${key}{${members.join(",")}${newLine(indent)}}`;
  }

  /** In the order of the alphabet, as Xcode would put it. */
  function added(object: Node, name: string, value: unknown): Edit {
    const siblings = propertiesOf(object);
    const next = siblings.find((sibling) => sibling.name > name);
    const beside = next ?? siblings.at(-1);
    if (!beside) {
      const indent = indentAt(text, object.parent?.offset ?? 0) ?? "";
      return {
        ...stretchOf(object),
        text: `{${newLine(indent + step)}${written(name, value, indent + step)}${newLine(indent)}}`,
      };
    }
    const { start, end } = stretchOf(beside.node);
    const [member, gap] = [written(name, value, indentAt(text, start) ?? ""), gapBefore(file, { start, end }, true)];
    return next ? { start, end: start, text: member + gap } : { start: end, end, text: gap + member };
  }

  const edits = entries.flatMap((entry): Edit[] => {
    const [localization, { present, property }] = [localizationOf(entry, byKey), entry];
    if (localization === entry.translated) return [];
    const all = valueIn(property.value, "localizations");
    if (!all) return [added(property.value, "localizations", { [language]: localization })];
    if (!present) return [added(all, language, localization)];
    const place = stretchOf(present.node);
    if (localization) return [{ ...place, text: written(language, localization, indentAt(text, place.start) ?? "") }];
    const places = propertiesOf(all).map(({ node }) => (node === present.node ? place : stretchOf(node)));
    return removals(text, places, new Set([place]), true);
  });
  return file.edited(edits);
}

function languages(bytes: Uint8Array): { source?: string } {
  const source: unknown = valueIn(jsonTreeOf(new TextFile(bytes)), "sourceLanguage")?.value;
  return typeof source === "string" ? { source } : {};
}

export const xcstrings: Format = { layout: "bilingual", spans, splice, languages };

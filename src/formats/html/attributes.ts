/** The attributes that a reader sees or hears, and those that name the page's language. */
import { writeRich } from "../../text/rich.ts";
import { directionOf } from "../direction.ts";
import type { Edit } from "../edits.ts";
import { isProse } from "../prose.ts";
import type { Unit } from "../units.ts";
import { escapeAttribute } from "../xml-escapes.ts";
import { type Attribute, attributeOf, type Element } from "./tokens.ts";
import type { Wishes } from "./wishes.ts";

const ANYWHERE = /^(alt|placeholder|aria-(label|description|placeholder|roledescription|valuetext))$/;
const DESCRIBING_META = /^(description|keywords|(og|twitter|dc)[:.](title|description|image:alt))$/i;

function isForReaders({ name }: Attribute, element: Element): boolean {
  switch (name) {
    case "title":
      // There it names a set of style sheets.
      return element.name !== "link" && element.name !== "style";
    case "value":
      return element.name === "input" && /^(button|submit|reset)$/i.test(attributeOf(element, "type") ?? "");
    case "content":
      return DESCRIBING_META.test(attributeOf(element, "name") ?? attributeOf(element, "property") ?? "");
    case "label":
      return /^(optgroup|option|track)$/.test(element.name);
    case "abbr":
    case "summary":
      return /^(th|td|table)$/.test(element.name);
    default:
      return ANYWHERE.test(name);
  }
}

function quoted(value: string, source: string, { start }: Attribute): string {
  const quote = source[start] === "'" ? "'" : '"';
  return quote + escapeAttribute(value, quote) + quote;
}

export function attributeUnits(source: string, element: Element, wishes: Wishes): Unit[] {
  return element.attributes
    .filter((attribute) => attribute.end > attribute.start && isForReaders(attribute, element))
    .filter(({ value }) => isProse(value) && wishes.translatesAttributes(element))
    .map((attribute) => ({
      ...{ start: attribute.start, end: attribute.end, text: [attribute.value.replace(/[ \t\r\n\f]+/g, " ")] },
      write: (text) => quoted(writeRich(text), source, attribute),
    }));
}

/** What named the page's own language now names the target. The root also gets the target's direction. */
export function languageEdits(source: string, elements: readonly Element[], wishes: Wishes, target: string): Edit[] {
  const direction = directionOf(target);
  return elements.flatMap((element) => {
    const isRoot = element.name === "html" || element.name === "body";
    const values: Record<string, string | undefined> = { lang: target, "xml:lang": target, dir: direction };
    const named = element.attributes.filter(({ name, start, end }) => /^(xml:)?lang$/.test(name) && end > start);
    if ((named.length === 0 && !isRoot) || !wishes.translatesAttributes(element) || !wishes.translatesText(element))
      return [];
    const turned = element.attributes.filter(
      ({ name, value, end }) => name === "dir" && /^(ltr|rtl)$/i.test(value) && end > 0,
    );
    const edits = [...named, ...turned]
      .filter(({ name, value }) => value !== values[name])
      .map((old) => ({ start: old.start, end: old.end, text: quoted(values[old.name] ?? "", source, old) }));
    if (element.name === "html" && direction === "rtl" && attributeOf(element, "dir") === undefined) {
      const at = element.start + (/^[^\s>/]*/.exec(source.slice(element.start, element.start + 99))?.[0].length ?? 0);
      edits.push({ start: at, end: at, text: ' dir="rtl"' });
    }
    return edits;
  });
}

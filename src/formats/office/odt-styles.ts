/** OpenDocument's automatic styles. An editor makes a new one for each edit, so their names say nothing of their looks. */
import { childNamed } from "../archive/xml-part.ts";
import { attributeOf, childrenOf, type XmlElement } from "../xml.ts";
import { CODE_STYLE, endTagOf, type Look, roleOfFont, spelling, startTagOf } from "./inline.ts";

const UNNOTICED = /^(rsid|(language|country|script|rfc-language-tag).*|.*-(asian|complex)|letter-spacing|opacity)$/;

type Style = Pick<Look, "key" | "role">;

const PANDOCS = new Map<string | undefined, Look["role"]>([
  ["Superscript", "raised"],
  ["Subscript", "lowered"],
]);

const isCode = (name = ""): boolean => CODE_STYLE.test(name.replaceAll("_20_", " "));

function styleOf(style: XmlElement): Style {
  const [parent, properties] = [attributeOf(style, "style:parent-style-name"), childNamed(style, "text-properties")];
  const key = (parent ?? "") + (properties ? spelling(properties, UNNOTICED).slice(properties.name.length) : "");
  const position = attributeOf(properties, "style:text-position") ?? "";
  if (isCode(parent)) return { key, role: "code" };
  if (attributeOf(properties, "text:display") === "none") return { key, role: "hidden" };
  const role = roleOfFont(attributeOf(properties, "style:font-name"));
  return { key, role: /^(super|[1-9])/.test(position) ? "raised" : /^(sub|-)/.test(position) ? "lowered" : role };
}

export const PLAIN: Look = { key: "", before: [], after: [] };

export class Styles {
  private readonly automatic: ReadonlyMap<string | undefined, Style>;

  constructor(root: XmlElement) {
    const styles = childrenOf(childNamed(root, "automatic-styles"), "style:style");
    this.automatic = new Map(styles.map((style) => [attributeOf(style, "style:name"), styleOf(style)]));
  }

  of(element: XmlElement): Style {
    const name = attributeOf(element, "text:style-name");
    return this.automatic.get(name) ?? { key: name ?? "", role: isCode(name) ? "code" : PANDOCS.get(name) };
  }

  /** The look of the words in a span. */
  within(span: XmlElement, outer: Look): Look {
    const { key, role = outer.role } = this.of(span);
    return {
      ...{ key: [outer.key, key].filter(Boolean).join(), role },
      ...{ before: [...outer.before, startTagOf(span)], after: [endTagOf(span), ...outer.after] },
    };
  }
}

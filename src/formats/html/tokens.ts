/** A page as its tags and texts, each with its place in the source. HTML and XHTML both become this. */
import { counted } from "../../base/wording.ts";
import { TextFault } from "../../text/fault.ts";
import type { Span as Stretch } from "../../text/marked.ts";

export const MOST_HTML_CHARACTERS = 8_000_000;
const MOST_ELEMENTS = 200_000;

/** The offsets are those of the value with its quotes. */
export interface Attribute extends Stretch {
  readonly name: string;
  readonly value: string;
}

export interface Element {
  readonly name: string;
  readonly attributes: readonly Attribute[];
  readonly parent?: Element;
  /** It is part of SVG or MathML. */
  readonly isForeign: boolean;
  /** Where it starts, which also tells it from the others. */
  readonly start: number;
}

export interface Token extends Stretch {
  /** `empty` is an element that is one tag. `comment` is whatever else a reader does not see. */
  readonly kind: "text" | "start" | "end" | "empty" | "comment";
  /** For a text, the element that holds it. */
  readonly element?: Element;
}

export const attributeOf = (element: Element | undefined, name: string): string | undefined =>
  element?.attributes.find((attribute) => attribute.name === name)?.value;

export function refuse(fault: string): never {
  throw new TextFault(`${fault}. Translate it in smaller parts.`);
}

export function checkElements(count: number): void {
  if (count > MOST_ELEMENTS) refuse(`is HTML with more than ${counted(MOST_ELEMENTS, "element")}`);
}

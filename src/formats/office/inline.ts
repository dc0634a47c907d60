/** What a paragraph of any word processor holds: words in runs, each with its look, and markup between them. */
import type { Span as Stretch } from "../../text/marked.ts";
import type { Code } from "../../text/rich.ts";
import type { Piece } from "../formulas.ts";
import { elementsIn, localName, type XmlElement } from "../xml.ts";

/** XML, spelt out or as stretches of the file. Those are copied late, since they may hold passages of their own. */
export type Markup = readonly (string | Stretch)[];

export interface Look {
  /** The same for runs that a reader cannot tell apart. The plainer the look, the shorter. */
  readonly key: string;
  readonly before: Markup;
  readonly after: Markup;
  /** In place of `before`, in a format whose runs must say that they go from right to left. */
  readonly beforeRightToLeft?: () => Markup;
  /**
   * Words in the style of source code or in a font of symbols are not translated, nor are those that are hidden.
   * A typewriter's font is code only beside another, since a whole screenplay may be set in one.
   */
  readonly role?: "code" | "typewriter" | "symbol" | "hidden" | "raised" | "lowered";
}

export interface Words extends Piece {
  readonly words: string;
  readonly look: Look;
  readonly kind?: undefined;
}

/** What becomes a code. */
export interface Kept extends Piece, Pick<Code, "kind" | "sample"> {
  readonly words?: undefined;
  readonly content: readonly (Words | Markup[number])[];
  /** An `open` and its `close` share this. */
  readonly pair?: unknown;
  /** It starts or ends a range, such as a comment's, which need not nest with any other. */
  readonly isLoose?: boolean;
}

export type Inline = Words | Kept;

export const isWords = (piece: Kept["content"][number]): piece is Words =>
  typeof piece !== "string" && "words" in piece;

export const startTagOf = ({ start, contentStart }: XmlElement): Stretch => ({ start, end: contentStart });
export const endTagOf = ({ contentEnd, end }: XmlElement): Stretch => ({ start: contentEnd, end });

/** An element, such as a link, whose words are part of the sentence. They lie in `holder`. */
export function wrapped(element: XmlElement, inner: readonly Inline[], holder = element): Inline[] {
  if (holder.contentStart === holder.end) return [{ kind: "unseen", content: [element] }];
  return [
    { kind: "open", pair: element, content: [{ start: element.start, end: holder.contentStart }] },
    ...inner,
    { kind: "close", pair: element, content: [{ start: holder.contentEnd, end: element.end }] },
  ];
}

export const contentOf = (inlines: readonly Inline[]): Kept["content"] =>
  inlines.flatMap((inline) => (inline.kind ? inline.content : [inline]));

/** Something that a program fills in. The model reads a page's number as a number, so as to inflect for it. */
export function field(shown: string, content: Kept["content"]): Kept {
  if (shown === "") return { kind: "unseen", content };
  return /^\d{1,4}$/.test(shown) ? { kind: "number", sample: shown, content } : { kind: "name", content };
}

/** Names that word processors and converters give to their styles for source code. */
export const CODE_STYLE =
  /^(source ?(code|text)|verbatim ?char|(inline ?)?code( ?(block|char|listing))?|teletype|preformatted ?text|html ?(code|preformatted|keyboard|sample|typewriter))$/i;

export function roleOfFont(name = ""): Look["role"] {
  if (/^'?(symbol|opensymbol|w[ie][nb]g?dings.*)'?$/i.test(name)) return "symbol";
  return /courier|consolas|menlo|monaco|lucida console|\b(mono(space)?|code)(?![a-z])/i.test(name)
    ? "typewriter"
    : undefined;
}

/** An element's name and attributes, with those of all within it. */
export const spelling = (element: XmlElement, ignored: RegExp): string =>
  elementsIn(element)
    .map(({ name, attributes }) => {
      const kept = attributes.filter((attribute) => !ignored.test(localName(attribute)));
      return [name, ...kept.map(({ name, value }) => `${name}=${value}`).sort()].join(" ");
    })
    .join();

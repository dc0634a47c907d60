/** A block's content as a flat row of words, codes and tags. */
import type { Span } from "../../text/marked.ts";
import type { Code, RichText } from "../../text/rich.ts";
import { type Escaping, IN_ATTRIBUTE, IN_LINE, IN_LINK_TITLE, IN_SHORTCODE } from "./escaping.ts";
import { type Piece, stretchesOf } from "./runs.ts";
import { quoted, type Stretch, unescaped } from "./stretch.ts";
import { elementEnds, proseAttributes, SHORTCODE, TAG, tagOf } from "./tags.ts";
import { type Parsed, type Token, within } from "./tokens.ts";

const HTML_MARKUP = new RegExp(
  String.raw`<!--[^]*?(?:-->|$)|<[!?][^>]*>?|${SHORTCODE}|${TAG}|(\{\{(?:(?!\}\})[^]){1,2000}\}\})`,
  "g",
);

const KINDS: Partial<Record<string, Code["kind"]>> = {
  ...{ codeText: "name", value: "name", autolink: "address", literalAutolink: "address" },
  ...{ gfmFootnoteCall: "symbol", icon: "symbol", hardBreakEscape: "pause", hardBreakTrailing: "pause" },
};

const EMPHASES = new Set(["emphasis", "strong", "strikethrough"]);

export class PieceReader {
  private ends?: Map<number, number>;
  /** What lies before this offset is inside an element that holds code. */
  private codeEnd = 0;

  constructor(
    private readonly text: string,
    private readonly parsed: Parsed,
  ) {}

  isInCode = ({ start }: Span): boolean => start < this.codeEnd;

  stretches(kind: string, pieces: readonly Piece[], escaping: Escaping, quotes?: number): Stretch[] {
    return stretchesOf(kind, pieces, this.text, { escaping, quotes, isMdx: this.parsed.isMdx });
  }

  /** The inline content of a paragraph, heading or cell. */
  inline(block: Token): Piece[] {
    const found = this.marked(block.children, block);
    // Whatever lies between two pieces is a line's end, with the prefixes of the next line.
    return found.flatMap((piece, i): Piece[] => {
      const [start, end] = [piece.end, found[i + 1]?.start ?? piece.end];
      const written = this.text.slice(start, end);
      if (written === "") return [piece];
      // Or it is the rest of a link that began in code.
      if (/[^\s>]/.test(written)) return [piece, this.code({ start, end }, "unseen")];
      if (piece.code?.kind === "pause") return [this.hardBreak({ start: piece.start, end })];
      return [piece, { start, end, words: [written === " " ? written : { kind: "spelling", written, reads: " " }] }];
    });
  }

  /** A block of HTML, in which Markdown means nothing. */
  html(block: Span): Piece[] {
    const pieces: Piece[] = [];
    let taken = block.start;
    const takeWords = (end: number): void => {
      const bare = this.parsed.bare.slice(taken, end);
      const inner = { start: end - bare.trimStart().length, end: taken + bare.trimEnd().length };
      const cuts = inner.start < inner.end ? [taken, inner.start, inner.end, end] : [taken, end];
      for (const span of cuts.slice(1).map((cut, i) => ({ start: cuts[i], end: cut }))) {
        if (span.start < span.end && !this.isInCode(span)) pieces.push({ ...span, words: this.words(span, "html") });
      }
    };
    for (const { index, 0: markup, 1: variable } of this.parsed.bare
      .slice(block.start, block.end)
      .matchAll(HTML_MARKUP)) {
      const span = { start: block.start + index, end: block.start + index + markup.length };
      taken = Math.max(taken, Math.min(this.codeEnd, span.start));
      takeWords(span.start);
      if (!this.isInCode(span)) pieces.push(variable ? this.code(span, "name") : this.tag(span, block, true));
      taken = span.end;
    }
    takeWords(block.end);
    return pieces;
  }

  /** `reachesOn`: code that it opens may end in a later block. */
  tag(span: Span, block: Span, reachesOn: boolean): Piece {
    const { start, end } = span;
    const bare = this.parsed.bare.slice(start, end);
    const tag = tagOf(bare);
    if (tag.holdsCode) {
      this.ends ??= elementEnds(this.parsed.bare);
      const last = this.ends.get(start) ?? end;
      const isInside = last <= block.end;
      if (isInside || reachesOn || tag.isShortcode) this.codeEnd = last;
      if (isInside && !tag.isBlock) return this.code({ start, end: last }, last === end ? "symbol" : "name");
      if (this.codeEnd === last) return { start, end: last };
    }
    const values = tag.name === "" ? [] : proseAttributes(bare, this.parsed.bare.slice(end, end + 300));
    const inner = values.map((value) => {
      const place = { start: start + value.start, end: start + value.end };
      const escaping = (tag.isShortcode ? IN_SHORTCODE : IN_ATTRIBUTE)(this.text[place.end]);
      return quoted("attribute", place, this.words(place, tag.isShortcode ? "markdown" : "html"), escaping);
    });
    return { start, end, tag, inner };
  }

  /** The title of a link, an image or a definition, given the token between its quotation marks. */
  title(token?: Token): Stretch[] {
    if (!token) return [];
    return [quoted("title", token, this.words(token, "markdown"), IN_LINK_TITLE(this.text[token.start - 1]))];
  }

  words({ start, end }: Span, syntax: "html" | "markdown"): RichText {
    return unescaped(this.text.slice(start, end), this.parsed.bare.slice(start, end), syntax);
  }

  private code({ start, end }: Span, kind: Code["kind"], element?: number): Piece {
    return {
      start,
      end,
      code: { kind, written: this.text.slice(start, end), ...(element !== undefined && { element }) },
    };
  }

  private marked(tokens: readonly Token[], block: Span): Piece[] {
    const pieces: Piece[] = [];
    for (const token of tokens) {
      if (this.isInCode(token)) {
        // Markdown finds emphasis even from one <code>*.js</code> to the next.
        const reachesOut = token.end > this.codeEnd && EMPHASES.has(token.type);
        if (!reachesOut) continue;
        const [, { children }, closer] = token.children;
        pieces.push(...this.marked(children, block));
        if (!this.isInCode(closer)) pieces.push(this.code(closer, "unseen"));
        continue;
      }
      const last = pieces.at(-1);
      // Attributes belong to the link or image that they touch.
      if (token.type === "attributes" && last?.code && last.end === token.start && token.end < block.end) {
        const written = last.code.written + this.text.slice(token.start, token.end);
        pieces[pieces.length - 1] = { ...last, end: token.end, code: { ...last.code, written } };
      } else for (const piece of this.piecesOf(token, block)) pieces.push(piece);
    }
    return pieces;
  }

  private piecesOf(token: Token, block: Span): Piece[] {
    const { start, end, children } = token;
    const kind = KINDS[token.type];
    if (kind) return [this.code(token, kind)];
    switch (token.type) {
      case "data":
      case "characterEscape":
      case "characterReference":
        return [{ start, end, words: this.words(token, "markdown") }];
      case "emphasis":
      case "strong":
      case "strikethrough": {
        const inner = this.marked(children[1].children, block);
        if (this.isInCode(children[2])) return [this.code(children[0], "unseen"), ...inner];
        return [this.code(children[0], "open", start), ...inner, this.code(children[2], "close", start)];
      }
      case "link":
        return this.link(token);
      case "image":
        return [this.image(token)];
      case "htmlText":
      case "mdxJsxTextTag":
      case "tag":
        return [this.tag(token, block, false)];
      case "mdxTextExpression":
        return [this.expression(token, block)];
      case "attributes":
        return [end === block.end ? { start, end } : this.code(token, "unseen")];
      case "gfmTaskListCheck":
        return [{ start, end }];
      default:
        return [];
    }
  }

  /** It parts two sentences, unless a small letter goes on after it. */
  private hardBreak({ start, end }: Span): Piece {
    if (/\p{Ll}/u.test(this.text[end])) return this.code({ start, end }, "pause");
    return { start, end, words: [{ kind: "spelling", written: this.text.slice(start, end), reads: "\n" }] };
  }

  private expression({ start, end }: Span, block: Span): Piece {
    const written = this.text.slice(start, end);
    if (/^\{(["']) \1\}$/.test(written)) return { start, end, words: [{ kind: "spelling", written, reads: " " }] };
    if (!/^\{\s*\/\*.*\*\/\s*\}$/s.test(written)) return this.code({ start, end }, "name");
    return end === block.end ? { start, end } : this.code({ start, end }, "unseen");
  }

  /** In `[manual]` the text is also the label, which must be written out once the text changes. */
  private ownLabel(token: Token): string | undefined {
    if (within(token, "resource") || within(token, "reference", "referenceString")) return undefined;
    const label = within(token, "label", "labelText");
    return label && `][${this.parsed.bare.slice(label.start, label.end).replace(/\s+/g, " ")}]`;
  }

  private link(token: Token): Piece[] {
    const { start, end } = token;
    const label = within(token, "label", "labelText");
    const inner = this.title(within(token, "resource", "resourceTitle", "resourceTitleString"));
    if (!label) return [{ ...this.code(token, "symbol"), inner }];
    const words = this.marked(label.children, label);
    const closer = { start: (within(token, "label") as Token).end - 1, end };
    const written = this.ownLabel(token) ?? this.text.slice(closer.start, end);
    const close: Piece = { ...closer, code: { kind: "close", written, element: start }, inner };
    return [this.code({ start, end: start + 1 }, "open", start), ...words, close];
  }

  private image(token: Token): Piece {
    const label = within(token, "label", "labelText");
    const title = this.title(within(token, "resource", "resourceTitle", "resourceTitleString"));
    const described = label ? this.stretches("alt", this.inline(label), IN_LINE) : [];
    const own = this.ownLabel(token);
    const alt = described.map((stretch, i): Stretch => {
      if (!own || !label || i < described.length - 1) return stretch;
      return { ...stretch, end: token.end, write: (text) => stretch.write(text) + own };
    });
    return { ...this.code(token, "symbol"), inner: [...alt, ...title] };
  }
}

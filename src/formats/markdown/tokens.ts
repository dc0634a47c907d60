/** A page as a tree of the parser's tokens, which unlike its syntax tree has an offset for every marker and escape. */
import { fromMarkdown } from "mdast-util-from-markdown";
import { frontmatterFromMarkdown } from "mdast-util-frontmatter";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { mdxFromMarkdown } from "mdast-util-mdx";
import { frontmatter } from "micromark-extension-frontmatter";
import { gfm } from "micromark-extension-gfm";
import { mdxjs } from "micromark-extension-mdxjs";
import type { TokenType } from "micromark-util-types";
import { counted } from "../../base/wording.ts";
import { type Edit, type TextFile, withEdits } from "../edits.ts";
import { Malformed } from "../format.ts";
import { siteSyntax } from "./site-syntax.ts";

export interface Token {
  readonly type: string;
  readonly start: number;
  readonly end: number;
  readonly children: Token[];
}

export interface Parsed {
  readonly root: Token;
  readonly isMdx: boolean;
  /** The text with spaces for the markers of quotations and for the code in JSX tags, so that patterns can read tags. */
  readonly bare: string;
}

const MOST_CHARACTERS = 5_000_000;
const MOST_DEPTH = 400;
const BLANKED = /^blockQuotePrefix$|AttributeValueExpression$|ExpressionAttribute$/;

/** A template's tag in a link's destination or an address has spaces, which Markdown would not take. Offsets stay as they are. */
const withPlainDestinations = (text: string): string =>
  text.replace(
    /(?<=\](?:\(|: )|https?:\/\/)(?:[^\s(){}]{0,200}\{[{%][^{}\r\n]{1,500}[%}]\}){1,5}|^\ufeff/g,
    (destination) => "x".repeat(destination.length),
  );

function parseAs(file: TextFile, isMdx: boolean): Parsed {
  const text = withPlainDestinations(file.text);
  const open: Token[] = [{ type: "root", start: 0, end: text.length, children: [] }];
  const blanks: Edit[] = [];
  const beforeEnter = ({
    type,
    start,
    end,
  }: {
    type: TokenType;
    start: { offset: number };
    end: { offset: number };
  }) => {
    const token = { type, start: start.offset, end: end.offset, children: [] };
    open[open.length - 1].children.push(token);
    if (open.push(token) > MOST_DEPTH) throw file.malformed("is nested too deeply. Flatten it.", token.start);
    if (BLANKED.test(type) && token.start >= (blanks.at(-1)?.end ?? 0)) {
      blanks.push({ ...token, text: text.slice(token.start, token.end).replace(/\S/g, " ") });
    }
  };
  fromMarkdown(text, {
    extensions: [gfm(), frontmatter(["yaml", "toml"]), ...(isMdx ? [mdxjs()] : []), siteSyntax(text, isMdx)],
    mdastExtensions: [
      gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
      frontmatterFromMarkdown(["yaml", "toml"]),
      isMdx ? mdxFromMarkdown() : [],
      { beforeEnter, afterExit: () => void open.pop() },
    ],
  });
  return { root: open[0], isMdx, bare: withEdits(file.text, blanks) };
}

/** What the MDX parser throws. */
const isMessage = (error: unknown): error is Error & { reason: string; line?: number; column?: number } =>
  error instanceof Error && "reason" in error;

export function parse(file: TextFile, isMdx: boolean): Parsed {
  if (file.text.length > MOST_CHARACTERS) {
    throw new Malformed(`has more than ${counted(MOST_CHARACTERS, "character")}. Split it into pages.`);
  }
  // Docusaurus reads .md as MDX too.
  if (!isMdx && !/^import .* from ["']@(?:theme|site|docusaurus)\//m.test(file.text)) return parseAs(file, false);
  try {
    return parseAs(file, true);
  } catch (error) {
    if (!isMessage(error)) throw error;
    if (!isMdx) return parseAs(file, false);
    const [, line = error.line ?? 1, column = error.column ?? 1] =
      (error.line ? [] : /\((\d+):(\d+)-/.exec(error.reason)) ?? [];
    const place = { line: Number(line), column: Number(column) };
    throw new Malformed(`is not valid MDX: ${error.reason}. Correct it, or read it as Markdown.`, place);
  }
}

/** The first descendant along these types. */
export function within(token: Token | undefined, ...types: string[]): Token | undefined {
  return types.reduce((parent, type) => parent?.children.find((child) => child.type === type), token);
}

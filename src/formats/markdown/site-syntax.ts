/** What site generators add to Markdown. It is only told from prose, so a pattern for each will do. */
import type { Construct, Effects, Extension, State, TokenizeContext, TokenType } from "micromark-util-types";
import { SHORTCODE, TAG } from "./tags.ts";

declare module "micromark-util-types" {
  interface TokenTypeMap {
    /** Lines that are copied, but for their `title`. */
    kept: "kept";
    title: "title";
    /** Math, or a template's variable. */
    value: "value";
    /** `{#id}` or `{.class}` */
    attributes: "attributes";
    tag: "tag";
    icon: "icon";
    admonition: "admonition";
    admonitionStart: "admonitionStart";
  }
}

const { raw } = String;
const LINE_END = raw`[ \t]*(?![^\r\n])`;
const REST = raw`[^\r\n]*`;
const TITLE = raw`(?<title>[^\s{](?:[^\r\n]*?\S)??)`;
const ATTRIBUTES = raw`\{ ?(?:[:#.]|[\w-]+=|data-)[^{}\r\n]*\}`;
const HEADING_ID = raw`\\?\{#[^{}\r\n]+\}`;
const COMMENT = raw`<!--[^]{0,20000}?-->`;
const PARAGRAPH = raw`${REST}(?:(?:\r\n?|\n)[ \t]*\S${REST}){0,1000}`;

/** The characters that it may start with, its token, and its pattern. */
type Rule = readonly [first: string, type: TokenType, pattern: string];

const BLOCKS: readonly Rule[] = [
  // :::tip[Title]{icon="x"} and ::: tip Title
  [":", "kept", raw`:{2,}[ \t]*[\w-]+\[(?<title>\S(?:[^\r\n]*\S)?)\](?:\{${REST}\})?${LINE_END}`],
  [":", "kept", raw`:{3,}[ \t]*[\w-]+[ \t]+${TITLE}(?:[ \t]*\{[^{}\r\n]*\}|[ \t]+:{3,})?${LINE_END}`],
  [":", "kept", raw`:{3}${REST}|::(?:[\w-]+(?:[[{]${REST})?)?${LINE_END}`],
  // GitHub's alerts, and a table of contents
  ["[", "kept", raw`\[![a-zA-Z-]+\][+-]?(?:[ \t]+${TITLE})?${LINE_END}`],
  ["[", "kept", raw`(?:\[\[_?(?:toc|TOC)_?\]\]|\[TOC\])${LINE_END}`],
  ["$", "kept", raw`\$\$(?:(?!\$\$)[^]){1,20000}\$\$${LINE_END}`],
];
const MARKDOWN_BLOCKS: readonly Rule[] = [
  ["{", "tag", SHORTCODE + LINE_END],
  ["{", "kept", ATTRIBUTES + LINE_END],
  // MyST's targets, and the abbreviations of MkDocs and kramdown
  ["(", "kept", raw`\([\w.:/-]+\)=${LINE_END}`],
  ["*", "kept", raw`\*\[[^\]\r\n]+\]:[ \t]*${TITLE}${LINE_END}`],
  ["<-", "kept", raw`(?:<<<|--8<--) ${REST}`],
  ["i", "kept", raw`import (?:[\w\s{},*$]{1,2000} from )?["'][^"'\r\n]*["'](?! (?!with \{|assert \{)\w)${PARAGRAPH}`],
  ["e", "kept", raw`export (?:const \w+ =|(?:default )?function \w*\()${PARAGRAPH}`],
];
const INLINES: readonly Rule[] = [
  ["$", "value", raw`\$\$[^$\x60]{1,2000}\$\$|(?<!\w)\$(?![\s{])(?:(?!</)[^$\x60\r\n]){1,500}(?<![\s\\(/])\$(?!\w)`],
  ["{\\", "attributes", HEADING_ID],
  [":", "icon", raw`(?<![\w:]):[a-z+][\w+-]{1,60}:(?![\w:])`],
];
const MARKDOWN_INLINES: readonly Rule[] = [
  ["{", "tag", SHORTCODE],
  ["{", "value", raw`\{\{(?:(?!\}\})[^\x60]){1,2000}\}\}+`],
  ["{", "attributes", ATTRIBUTES],
  // MyST's roles, such as {ref}`setup`
  ["{", "value", raw`\{[a-z][\w:-]{0,40}\}\x60[^\x60]{1,2000}\x60`],
  ["[", "value", raw`\[\[[^[\]\r\n]{1,200}\]\](?![([])`],
];

/** Micromark's codes for the three line ends are below this, and those for a tab are not. */
const TAB = -2;

/** Consumes the source up to `end` into tokens, which never span a line end. */
function consuming(context: TokenizeContext, effects: Effects, end: number, next: State): State {
  let isOpen = false;
  const step: State = (code) => {
    const isDone = code === null || (context.now().offset >= end && code !== -1);
    if (isOpen && (isDone || code < TAB)) [isOpen] = [false, effects.exit("whitespace")];
    if (isDone) return next(code);
    if (code < TAB) effects.enter("lineEnding");
    else if (!isOpen) [isOpen] = [true, effects.enter("whitespace")];
    effects.consume(code);
    if (code < TAB) effects.exit("lineEnding");
    return step;
  };
  return step;
}

function matchAt(pattern: RegExp, source: string, context: TokenizeContext): RegExpExecArray | null {
  pattern.lastIndex = context.now().offset;
  return pattern.exec(source);
}

function constructOf(type: TokenType, pattern: RegExp, source: string): Construct {
  function tokenize(this: TokenizeContext, effects: Effects, ok: State, nok: State): State {
    const match = matchAt(pattern, source, this);
    if (!match) return nok;
    if (this.interrupt) return ok;
    const end = match.index + match[0].length;
    const [titleStart, titleEnd] = match.indices?.groups?.title ?? [end, end];
    const rest = consuming(this, effects, end, (code) => {
      // The paragraph or cell may have ended first.
      if (code === null && this.now().offset < end && type !== "kept") return nok(code);
      effects.exit(type);
      return ok(code);
    });
    const inTitle: State = (code) => {
      if (this.now().offset < titleEnd) {
        effects.consume(code);
        return inTitle;
      }
      effects.exit("chunkText");
      effects.exit("title");
      return rest(code);
    };
    const title: State = (code) => {
      effects.enter("title");
      effects.enter("chunkText", { contentType: "text" });
      return inTitle(code);
    };
    effects.enter(type);
    return titleStart < titleEnd ? consuming(this, effects, titleStart, title) : rest;
  }
  return { tokenize, concrete: true };
}

const ADMONITION =
  /(?:(?:!!!|\?\?\?\+?) ?[a-z][\w -]*(?:"[^\r\n]*")?|===[!+]? "[^\r\n]*")[ \t]*(?![^\r\n])|: {1,3}(?=\S)/iy;
const INDENT_OR_BLANK = / {4}|\t|(?=[ \t]*(?![^\r\n]))/y;

/** MkDocs indents what an admonition, a tab or a definition holds, which would otherwise be code. */
function admonition(source: string): Construct {
  const line = (pattern: RegExp, type: TokenType): Construct["tokenize"] =>
    function (effects, ok, nok) {
      const match = matchAt(pattern, source, this);
      if (!match || match[0] === "") return match ? ok : nok;
      if (type === "admonitionStart") effects.enter("admonition", { _container: true });
      effects.enter(type);
      return consuming(this, effects, match.index + match[0].length, (code) => {
        effects.exit(type);
        return ok(code);
      });
    };
  return {
    tokenize: line(ADMONITION, "admonitionStart"),
    continuation: { tokenize: line(INDENT_OR_BLANK, "listItemIndent") },
    exit: (effects) => void effects.exit("admonition"),
  };
}

const compiled = new Map<string, RegExp>();

function constructsOf(rules: readonly Rule[], source: string, last: readonly Rule[] = []): Record<number, Construct[]> {
  const constructs: Record<number, Construct[]> = {};
  for (const rule of [...rules, ...last]) {
    const [first, type, pattern] = rule;
    if (!compiled.has(pattern)) compiled.set(pattern, new RegExp(pattern, "dy"));
    const construct = constructOf(type, compiled.get(pattern) as RegExp, source);
    for (const code of Array.from(first, (character) => character.charCodeAt(0))) {
      constructs[code] = [
        ...(constructs[code] ?? []),
        last.includes(rule) ? { ...construct, add: "after" } : construct,
      ];
    }
  }
  return constructs;
}

export function siteSyntax(source: string, isMdx: boolean): Extension {
  if (isMdx) {
    // Docusaurus allows HTML's comments.
    const flow = constructsOf([...BLOCKS, ["<", "kept", COMMENT + LINE_END]], source);
    return { flow, text: constructsOf([...INLINES, ["<", "tag", COMMENT]], source) };
  }
  const container = admonition(source);
  return {
    document: Object.fromEntries(Array.from("!?=:", (first) => [first.charCodeAt(0), container])),
    flow: constructsOf([...BLOCKS, ...MARKDOWN_BLOCKS], source),
    // Vue's tags, with such as @click, are no HTML to Markdown.
    text: constructsOf([...INLINES, ...MARKDOWN_INLINES], source, [["<", "tag", `(?=<[^<>]*=)${TAG}`]]),
  };
}

/** Where the text and the tags of HTML stand in its source. parse5 decides that, by the rules that browsers follow. */
import { defaultTreeAdapter, html, parse, parseFragment, type DefaultTreeAdapterTypes as Tree } from "parse5";
import { counted } from "../base/wording.ts";
import { MOST_HTML_CHARACTERS, TextFault } from "./fault.ts";
import type { Span } from "./marked.ts";

const MOST_ELEMENTS = 200_000;
const MOST_DEPTH = 256;

export interface HtmlToken extends Span {
  /** `copied` is text that is not to be translated. */
  readonly kind: "text" | "copied" | "start" | "end" | "comment";
  readonly element?: Tree.Element;
}

const CODE = new Set("code kbd samp var tt pre listing sub sup rt rp".split(" "));
/** What these hold is not parsed as HTML, so not even translate="yes" can reach it. */
const RAW_TEXT = new Set("script style textarea xmp iframe noembed noframes plaintext".split(" "));

const attributeOf = ({ attrs }: Tree.Element, name: string): string | undefined =>
  attrs.find((attribute) => attribute.name === name)?.value;

export const isOpaque = (element: Tree.Element): boolean =>
  RAW_TEXT.has(element.tagName) || element.namespaceURI !== html.NS.HTML;

/** Whether an element asks for its text to be translated. Undefined if it leaves that to its parent. */
export function asksToTranslate(element: Tree.Element): boolean | undefined {
  if (isOpaque(element)) return false;
  const asked = attributeOf(element, "translate")?.toLowerCase();
  if (asked === "no" || /(^|\s)notranslate(\s|$)/.test(attributeOf(element, "class") ?? "")) return false;
  if (asked === "yes" || asked === "") return true;
  return CODE.has(element.tagName) ? false : undefined;
}

function refuse(fault: string): never {
  throw new TextFault(`${fault}. Translate it in smaller parts.`);
}

/** In XHTML, <title/> is closed. HTML would read the whole rest as its text, so it is shown a void tag of equal length. */
const withVoidTags = (xhtml: string): string =>
  xhtml.replace(/<(title|script|style|textarea|iframe)(?=(?:\s[^<>]{0,2000})?\/>)/g, (tag) =>
    "<meta".padEnd(tag.length),
  );

/** In order, and without overlap. What the parser ignores, such as a doctype or a stray end tag, lies between them. */
export function htmlTokens(source: string): HtmlToken[] {
  if (source.length > MOST_HTML_CHARACTERS)
    refuse(`is HTML of more than ${counted(MOST_HTML_CHARACTERS, "character")}`);
  const tokens: HtmlToken[] = [];
  const elements: Tree.Element[] = [];
  const templates = new Map<Tree.ParentNode, Tree.Element>();
  const verdicts = new Map<Tree.ParentNode, boolean>();
  let depth = 0;

  function translates(node: Tree.ParentNode | null | undefined): boolean {
    if (!node) return true;
    const verdict =
      verdicts.get(node) ??
      ("tagName" in node ? (asksToTranslate(node) ?? translates(node.parentNode)) : translates(templates.get(node)));
    verdicts.set(node, verdict);
    return verdict;
  }

  const treeAdapter: typeof defaultTreeAdapter = {
    ...defaultTreeAdapter,
    onItemPush() {
      if (++depth > MOST_DEPTH) refuse(`is HTML nested more than ${MOST_DEPTH} elements deep`);
    },
    onItemPop: () => void depth--,
    setTemplateContent(template, content) {
      templates.set(content, template);
      defaultTreeAdapter.setTemplateContent(template, content);
    },
    // A text node's own location would span whatever the parser skipped or moved. If it is never given one, each of
    // its runs of characters is reported here.
    setNodeSourceCodeLocation(node, location) {
      if (defaultTreeAdapter.isElementNode(node)) {
        if (elements.push(node) > MOST_ELEMENTS) refuse(`is HTML with more than ${counted(MOST_ELEMENTS, "element")}`);
        node.sourceCodeLocation = location;
      } else if (location && !defaultTreeAdapter.isDocumentTypeNode(node) && "parentNode" in node) {
        const isText = defaultTreeAdapter.isTextNode(node);
        const kind = isText ? (translates(node.parentNode) ? "text" : "copied") : "comment";
        const last = tokens.at(-1);
        const goesOn = isText && last?.kind === kind && last.end === location.startOffset;
        if (goesOn) tokens.pop();
        tokens.push({ kind, start: goesOn ? last.start : location.startOffset, end: location.endOffset });
      }
    },
  };
  const options = { treeAdapter, sourceCodeLocationInfo: true, scriptingEnabled: false };
  const parsable = /^\s*<\?xml|xmlns=["']http:\/\/www\.w3\.org\/1999\/xhtml/.test(source)
    ? withVoidTags(source)
    : source;
  // A document ignores a lone <td>, and a fragment ignores <html translate="no">.
  if (/<(!doctype|html|head|body)[\s>]/i.test(source)) parse(parsable, options);
  else parseFragment(parsable, options);

  for (const element of elements) {
    const { startTag, endTag } = element.sourceCodeLocation ?? {};
    if (startTag) tokens.push({ kind: "start", element, start: startTag.startOffset, end: startTag.endOffset });
    if (endTag) tokens.push({ kind: "end", element, start: endTag.startOffset, end: endTag.endOffset });
  }
  // To mend bad nesting the parser copies elements, and their locations with them.
  let taken = 0;
  return tokens
    .sort((a, b) => a.start - b.start)
    .filter(({ start, end }) => {
      if (start < taken) return false;
      taken = end;
      return true;
    });
}

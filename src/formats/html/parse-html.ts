/** Where the text and the tags of HTML stand in its source. parse5 decides that, by the rules that browsers follow. */
import { defaultTreeAdapter, html, parse, parseFragment, type DefaultTreeAdapterTypes as Tree } from "parse5";
import { type Attribute, checkElements, type Element, refuse, type Token } from "./tokens.ts";

const MOST_DEPTH = 256;
const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;

/** In XHTML, <title/> is closed. HTML would read the whole rest as its text, so it is shown a void tag of equal length. */
export const withVoidTags = (xhtml: string): string =>
  xhtml.replace(/<(title|script|style|textarea|iframe)(?=(?:\s[^<>]{0,2000})?\/>)/g, (tag) =>
    "<meta".padEnd(tag.length),
  );

function attributesOf({ attrs, sourceCodeLocation }: Tree.Element, source: string): Attribute[] {
  return attrs.flatMap(({ name, value }) => {
    const place = sourceCodeLocation?.attrs?.[name];
    // A second <html> or <body> gives its attributes to the first, without a place.
    if (!place) return [{ name, value, start: 0, end: 0 }];
    const before = /^[^=]*=\s*/.exec(source.slice(place.startOffset, place.endOffset))?.[0].length;
    return [{ name, value, start: before ? place.startOffset + before : place.endOffset, end: place.endOffset }];
  });
}

/** In order, and without overlap. What the parser ignores, such as a doctype or a stray end tag, lies between them. */
export function htmlTokens(source: string): Token[] {
  const texts: { kind: "text" | "comment"; start: number; end: number; holder: Tree.ParentNode | null }[] = [];
  const nodes: Tree.Element[] = [];
  const templates = new Map<Tree.ParentNode, Tree.Element>();
  let depth = 0;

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
        checkElements(nodes.push(node));
        node.sourceCodeLocation = location;
      } else if (location && !defaultTreeAdapter.isDocumentTypeNode(node) && "parentNode" in node) {
        const kind = defaultTreeAdapter.isTextNode(node) ? "text" : "comment";
        const last = texts.at(-1);
        if (kind === "text" && last?.kind === kind && last.end === location.startOffset) last.end = location.endOffset;
        else texts.push({ kind, start: location.startOffset, end: location.endOffset, holder: node.parentNode });
      }
    },
  };
  const options = { treeAdapter, sourceCodeLocationInfo: true, scriptingEnabled: false };
  // A document ignores a lone <td>, and a fragment ignores <html translate="no">.
  if (/<(!doctype|html|head|body)[\s>]/i.test(source)) parse(source, options);
  else parseFragment(source, options);

  const elements = new Map<Tree.ParentNode, Element>();
  function elementOf(node: Tree.ParentNode | null | undefined): Element | undefined {
    if (!node || !("tagName" in node)) return node ? elementOf(templates.get(node)) : undefined;
    const element = elements.get(node) ?? {
      ...{ name: node.tagName, attributes: attributesOf(node, source), parent: elementOf(node.parentNode) },
      ...{ isForeign: node.namespaceURI !== html.NS.HTML, start: node.sourceCodeLocation?.startOffset ?? -1 },
    };
    elements.set(node, element);
    return element;
  }

  const tokens: Token[] = texts.map(({ kind, start, end, holder }) => ({
    kind,
    start,
    end,
    element: elementOf(holder),
  }));
  for (const node of nodes) {
    const { startTag, endTag } = node.sourceCodeLocation ?? {};
    const [element, kind] = [elementOf(node), VOID.test(node.tagName) ? "empty" : "start"] as const;
    if (startTag) tokens.push({ kind, element, start: startTag.startOffset, end: startTag.endOffset });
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

/** What a page is made of, by a parser that knows nothing of spans. */
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { frontmatterFromMarkdown } from "mdast-util-frontmatter";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { mdxFromMarkdown } from "mdast-util-mdx";
import { frontmatter } from "micromark-extension-frontmatter";
import { gfm } from "micromark-extension-gfm";
import { mdxjs } from "micromark-extension-mdxjs";

export const treeOf = (page: string, isMdx = false): Nodes =>
  fromMarkdown(page, {
    extensions: [gfm(), frontmatter(["yaml", "toml"]), ...(isMdx ? [mdxjs()] : [])],
    mdastExtensions: [gfmFromMarkdown(), frontmatterFromMarkdown(["yaml", "toml"]), isMdx ? mdxFromMarkdown() : []],
  });

/** A line for each node but text, with its ancestors and what must not change. The lines of a block are sorted. */
export function structureOf(node: Nodes, path = ""): string[] {
  if (node.type === "text") return [];
  const isAnchor =
    node.type === "html"
      ? /^<(a id="[^"]*"|\/a)>$/.test(node.value)
      : node.type === "mdxJsxTextElement" && node.name === "a";
  if (isAnchor && path.includes("heading")) return [];
  const { url, identifier, name, depth, checked, value = "" } = node as unknown as Record<string, string>;
  const kept =
    node.type === "html"
      ? value.match(/<\/?\w+|(href|src)="[^"]*"/g)?.sort()
      : /yaml|toml/.test(node.type)
        ? ""
        : value;
  const here = `${path}/${node.type}`;
  const children = "children" in node ? node.children.flatMap((child) => structureOf(child, here)) : [];
  return [
    [here, url, identifier, name, depth, checked, kept].join(" ").replace(/\s+/g, " "),
    ...(/paragraph|heading|tableCell/.test(node.type) ? children.sort() : children),
  ];
}

export const textIn = (node: Nodes): string =>
  node.type === "text" ? node.value : "children" in node ? node.children.map(textIn).join("") : "";

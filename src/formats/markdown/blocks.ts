/** Walks a page's blocks, and finds the stretches of each. */
import type { TextFile } from "../edits.ts";
import { ANCHOR, Anchors } from "./anchors.ts";
import { IN_ATTRIBUTE, IN_HTML, IN_LINE, IN_PARAGRAPH } from "./escaping.ts";
import { assignedFields, frontMatter } from "./front-matter.ts";
import { PieceReader } from "./pieces.ts";
import { quoted, type Stretch } from "./stretch.ts";
import { parse, type Token, within } from "./tokens.ts";

export function stretchesIn(file: TextFile, isMdx: boolean): Stretch[] {
  const { text } = file;
  const parsed = parse(file, isMdx);
  const reader = new PieceReader(text, parsed);
  const anchors = new Anchors(text);
  // Hugo also takes front matter in JSON.
  const jsonEnd = isMdx ? 0 : (/^\{\s+"\w+":.*?[\r\n]\}/s.exec(text)?.[0].length ?? 0);

  function heading(token: Token, quotes: number): Stretch[] {
    const isAtx = token.type === "atxHeading";
    const content = within(token, isAtx ? "atxHeadingText" : "setextHeadingText");
    if (!content) return [];
    const written = text.slice(content.start, content.end);
    const wordsStart = content.start + (ANCHOR.exec(written)?.[0].length ?? 0);
    const pieces = reader.inline(content).filter(({ start }) => start >= wordsStart);
    const stretches = isAtx
      ? reader.stretches("heading", pieces, IN_LINE)
      : reader.stretches("heading", pieces, IN_PARAGRAPH, quotes);
    const isTitle = isAtx ? text[token.start + 1] !== "#" : text.slice(content.end, token.end).includes("=");
    return anchors.kept(stretches, written, isTitle);
  }

  function admonitionTitle({ start, end }: Token): Stretch[] {
    const line = text.slice(start, end);
    const title = { start: start + line.indexOf('"') + 1, end: start + line.lastIndexOf('"') };
    return title.start < title.end ? [quoted("title", title, reader.words(title, "html"), IN_ATTRIBUTE('"'))] : [];
  }

  function read(token: Token, quotes: number): Stretch[] {
    if (token.end <= jsonEnd) return [];
    switch (token.type) {
      case "yaml":
      case "toml":
        return frontMatter(file, token);
      case "paragraph":
        return reader.stretches("paragraph", reader.inline(token), IN_PARAGRAPH, quotes);
      case "atxHeading":
      case "setextHeading":
        return heading(token, quotes);
      case "tableContent":
        return reader.stretches("cell", reader.inline(token), IN_LINE);
      case "title":
        return reader.stretches("title", reader.inline(token), IN_LINE);
      case "htmlFlow":
        return reader.stretches("html", reader.html(token), IN_HTML, quotes);
      case "mdxJsxFlowTag":
      case "tag":
        return reader.isInCode(token) ? [] : [...(reader.tag(token, token, true).inner ?? [])];
      case "admonitionStart":
        return reader.isInCode(token) ? [] : admonitionTitle(token);
      case "definition": {
        // "[//]: # (text)" is how Markdown's authors write a comment.
        const isComment = /^\[[^\]]*\]:\s*(#|<>)\s/.test(text.slice(token.start, token.end));
        return isComment || reader.isInCode(token)
          ? []
          : reader.title(within(token, "definitionTitle", "definitionTitleString"));
      }
      default:
        return token.children.flatMap((child) => read(child, quotes + Number(token.type === "blockQuote")));
    }
  }
  return [...assignedFields(text, 0, jsonEnd), ...read(parsed.root, 0)];
}

/** What a translated page or subtitle file has lost of its source, by readers other than the product's. */
import { compile } from "@mdx-js/mdx";
import { messageOf } from "../../src/base/errors.ts";
import { lacking } from "../../src/formats/codes.ts";
import { structureOf, treeOf } from "../../test/support/markdown.ts";

/** In data/documents. */
export const PROSE_FILES = ["tutorial.md", "authoring.mdx", "vectors.srt", "example.srt", "itaccess.vtt"];

/** Each block, link, image, tag and piece of code, and each address or template's tag in the text. */
const partsOfPage = (page: string, isMdx: boolean): string[] => [
  ...structureOf(treeOf(page, isMdx)),
  ...(page.match(/https?:\/\/(?:\{\{.*?\}\}|[^\s)>"])*[\w/]|\{%.*?%\}/g) ?? []),
];

/** Each cue's name, times and voices, and whether it has text. Then every tag. */
function partsOfSubtitles(file: string): string[] {
  const cues = file.split(/(?:\r?\n){2,}/).map((block) => {
    const [, head = block, text = ""] = /^(.*-->[^\r\n]*)(.*)$/s.exec(block) ?? [];
    return JSON.stringify([head, text.match(/<v [^>]*>/g), text.trim() !== ""]);
  });
  return [...cues, ...new Set(file.match(/<\/?\w+>/g))];
}

export async function faultsOf(name: string, source: string, output: string): Promise<string[]> {
  const isMdx = name.endsWith(".mdx");
  try {
    // The compiler leaves front matter to a plugin.
    if (isMdx) await compile(output.replace(/^---\r?\n.*?\n---/s, ""));
  } catch (error) {
    return [`The MDX compiler says: ${messageOf(error)}`];
  }
  const [before, after] = [source, output].map((text) =>
    /\.(srt|vtt)$/.test(name) ? partsOfSubtitles(text) : partsOfPage(text, isMdx),
  );
  return [
    ...lacking(before, after).map((part) => `Lost: ${part}`),
    ...lacking(after, before).map((part) => `New: ${part}`),
  ];
}

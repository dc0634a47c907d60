/** Plain text: each line that holds anything is a span. */
import { writeRich } from "../text/rich.ts";
import { TextFile } from "./edits.ts";
import type { Format } from "./format.ts";

function linesOf(file: TextFile): { key: string; line: number; start: number; end: number }[] {
  return Array.from(file.text.matchAll(/\S(?:[^\r\n]*\S)?/g), ({ index, 0: text }) => {
    const { line } = file.placeOf(index);
    return { key: `${line}`, line, start: index, end: index + text.length };
  });
}

export const plain: Format = {
  layout: "running",
  spans(bytes) {
    const file = new TextFile(bytes);
    return linesOf(file).map(({ key, line, start, end }) => ({ key, line, text: [file.text.slice(start, end)] }));
  },
  splice(bytes, replacements) {
    const file = new TextFile(bytes);
    const texts = new Map(replacements.map(({ key, text }) => [key, text]));
    return file.edited(
      linesOf(file).flatMap(({ key, start, end }) => {
        const text = texts.get(key);
        return text ? [{ start, end, text: writeRich(text).replace(/[\r\n]+/g, " ") }] : [];
      }),
    );
  },
};

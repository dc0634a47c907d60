/** Markdown and MDX. Prose is replaced where it stands, so all else keeps its bytes. */

import { type RichText, writeRich } from "../../text/rich.ts";
import { hasWords } from "../codes.ts";
import { type Edit, TextFile, withEdits } from "../edits.ts";
import type { Format } from "../format.ts";
import { saysTheSame } from "../reading.ts";
import { stretchesIn } from "./blocks.ts";
import type { Stretch } from "./stretch.ts";

/** By kind and count. Stretches without words count too, so that a page and its translation have the same keys. */
function keysOf(stretches: readonly Stretch[]): Map<Stretch, string> {
  const keys = new Map<Stretch, string>();
  const counts = new Map<string, number>();
  function name(stretch: Stretch): void {
    const count = (counts.get(stretch.kind) ?? 0) + 1;
    counts.set(stretch.kind, count);
    if (hasWords(stretch.text)) keys.set(stretch, `${stretch.kind} ${count}`);
    for (const { inner } of stretch.holders) inner.forEach(name);
  }
  stretches.forEach(name);
  return keys;
}

function editsOf(stretch: Stretch, source: string, textFor: (stretch: Stretch) => RichText | undefined): Edit[] {
  const held = stretch.holders.map((holder) => ({
    ...holder,
    edits: holder.inner.flatMap((inner) => editsOf(inner, source, textFor)),
  }));
  const text = textFor(stretch);
  // Without its text, a block would vanish.
  const stays = !text || writeRich(text).trim() === "" || saysTheSame(text, stretch.text);
  if (stays) return held.flatMap(({ edits }) => edits);

  // An image or a link takes the translation of its own text along, wherever it has moved.
  const filled = new Map<string, string[]>();
  for (const { start, end, edits } of held) {
    const written = source.slice(start, end);
    const moved = edits.map((edit) => ({ ...edit, start: edit.start - start, end: edit.end - start }));
    if (!filled.has(written)) filled.set(written, []);
    filled.get(written)?.push(withEdits(written, moved));
  }
  const parts = text.map((part) =>
    typeof part === "string" ? part : { ...part, written: filled.get(part.written)?.shift() ?? part.written },
  );
  return [{ start: stretch.start, end: stretch.end, text: stretch.write(parts) }];
}

const formatOf = (isMdx: boolean): Format => ({
  layout: "running",

  spans(bytes) {
    const file = new TextFile(bytes);
    return Array.from(keysOf(stretchesIn(file, isMdx)), ([{ start, text }, key]) => {
      return { key, text, line: file.placeOf(start).line };
    });
  },

  splice(bytes, replacements) {
    const file = new TextFile(bytes);
    const stretches = stretchesIn(file, isMdx);
    const keys = keysOf(stretches);
    const texts = new Map<string | undefined, RichText | undefined>(replacements.map(({ key, text }) => [key, text]));
    return file.edited(
      stretches.flatMap((stretch) => editsOf(stretch, file.text, (each) => texts.get(keys.get(each)))),
    );
  },
});

export const markdown = formatOf(false);
export const mdx = formatOf(true);

/** English-German pairs from manuals whose pages have the same paragraphs, in the same order, in each language. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Pair } from "../../src/corpus/corpus.ts";
import { filesIn, withoutTags } from "./text.ts";

const MANUALS = [
  // GNOME's help, in Mallard.
  { folder: "usr/share/help", languages: ["C", "de"], paragraph: /<(p|title|desc)(?: [^>/]*)?>(?<text>.*?)<\/\1>/gs },
  {
    folder: "usr/share/doc/debian-handbook/html",
    languages: ["en-US", "de-DE"],
    paragraph: /<div class="para">(?<text>.*?)<\/?div/gs,
  },
];

/** Only the help's viewer gives an empty link its text, and joins keys with a plus. */
const INCOMPLETE = /<link [^>]*\/>|<(?:key|gui)seq/;

export function* manualPairs(unpacked: string): Generator<Pair> {
  for (const { folder, languages, paragraph } of MANUALS) {
    const folders = languages.map((language) => join(unpacked, folder, language));
    for (const page of filesIn(folders[0], /\.(?:page|html)$/)) {
      if (!existsSync(join(folders[1], page))) continue;
      const [english, german] = folders.map((each) =>
        Array.from(readFileSync(join(each, page), "utf8").matchAll(paragraph), ({ groups }) => groups?.text ?? ""),
      );
      if (english.length !== german.length) continue;
      for (const [i, text] of english.entries())
        if (!INCOMPLETE.test(text)) yield [withoutTags(text), withoutTags(german[i])];
    }
  }
}

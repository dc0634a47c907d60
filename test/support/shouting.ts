/** A translator whose work is plain to see. */
import type { Passage } from "../../src/formats/format.ts";
import type { PassageTranslator } from "../../src/formats/translate-spans.ts";
import { writeRich } from "../../src/text/rich.ts";

const shout = (words: string): string =>
  words.replace(/\{+[^{}]*\}+|%\S+|(\p{L}+)/gu, (all, word) => word?.toUpperCase() ?? all);

/** It writes capitals. It is unsure of a text with "maybe", and loses the codes of one with "lossy". */
export function shouting(onAsked: (texts: string[]) => void = () => {}): PassageTranslator {
  return {
    async translatePassages(inputs) {
      const texts = inputs.map((input: string | Passage) => (typeof input === "string" ? [input] : input.text));
      onAsked(texts.map((text) => writeRich(text)));
      return texts.map((text) => {
        const written = writeRich(text);
        const kept = text.filter((part) => typeof part === "string" || !written.includes("lossy"));
        const parts = kept.map((part) => (typeof part === "string" ? shout(part) : part));
        const confidence = 0.9 / 2 ** (written.split("maybe").length - 1);
        return { text: writeRich(parts), parts, score: 0, confidence, warnings: [], alternatives: [], sentences: [] };
      });
    },
  };
}

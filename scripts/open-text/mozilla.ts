/** English-German pairs from the Fluent files in the packages of Firefox and Thunderbird. */
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Pattern, type PatternElement, parse } from "@fluent/syntax";
import { strFromU8, unzipSync } from "fflate";
import type { Pair } from "../../src/corpus/corpus.ts";
import { byId, withoutTags } from "./text.ts";

const PROGRAMS = {
  Firefox: {
    english: ["usr/lib/firefox-esr/omni.ja", "usr/lib/firefox-esr/browser/omni.ja"],
    german: ["usr/lib/firefox-esr/browser/extensions/langpack-de@firefox-esr.mozilla.org.xpi"],
  },
  Thunderbird: {
    english: ["usr/share/thunderbird/omni.ja"],
    german: ["usr/lib/thunderbird/extensions/langpack-de@thunderbird.mozilla.org.xpi"],
  },
};

/** Attributes that hold keys or CSS. */
const NOT_TEXT = /key|style/i;

/** Nothing for a choice among forms, or a reference to another message. */
function written(element: PatternElement, program: string): string | undefined {
  if (element.type === "TextElement") return element.value;
  const { expression } = element;
  if (expression.type === "VariableReference") return `{${expression.id.name}}`;
  return expression.type === "TermReference" && expression.id.name.startsWith("brand-") ? program : undefined;
}

function messagesIn(archives: readonly string[], program: string): Map<string, string> {
  const messages = new Map<string, string>();
  const add = (id: string, pattern: Pattern | null): void => {
    const parts = pattern?.elements.map((element) => written(element, program));
    if (parts && !parts.includes(undefined)) messages.set(id, withoutTags(parts.join("")));
  };
  const files = new Map(
    archives.flatMap((path) =>
      Object.entries(unzipSync(readFileSync(path), { filter: ({ name }) => name.endsWith(".ftl") })),
    ),
  );
  for (const [path, bytes] of [...files].sort(([a], [b]) => (a < b ? -1 : 1))) {
    for (const entry of parse(strFromU8(bytes), {}).body) {
      if (entry.type !== "Message") continue;
      const id = `${basename(path)}/${entry.id.name}`;
      add(id, entry.value);
      for (const { id: key, value } of entry.attributes) if (!NOT_TEXT.test(key.name)) add(`${id}.${key.name}`, value);
    }
  }
  return messages;
}

export function mozillaPairs(unpacked: string): Pair[] {
  return Object.entries(PROGRAMS).flatMap(([program, { english, german }]) => {
    const read = (archives: readonly string[]): Map<string, string> =>
      messagesIn(
        archives.map((path) => join(unpacked, path)),
        program,
      );
    return byId(read(english), read(german));
  });
}

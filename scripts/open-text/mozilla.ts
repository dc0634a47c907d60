/** English-German pairs from the Fluent files in the packages of Firefox and Thunderbird. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { type Pattern, type PatternElement, parse } from "@fluent/syntax";
import type { Pair } from "../../src/corpus/corpus.ts";
import { byId, filesIn, withoutTags } from "./text.ts";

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

function messagesIn(folder: string, program: string): Map<string, string> {
  const messages = new Map<string, string>();
  const add = (id: string, pattern: Pattern | null): void => {
    const parts = pattern?.elements.map((element) => written(element, program));
    if (parts && !parts.includes(undefined)) messages.set(id, withoutTags(parts.join("")));
  };
  for (const path of filesIn(folder, /\.ftl$/)) {
    for (const entry of parse(readFileSync(join(folder, path), "utf8"), {}).body) {
      if (entry.type !== "Message") continue;
      const id = `${basename(path)}/${entry.id.name}`;
      add(id, entry.value);
      for (const { id: key, value } of entry.attributes) if (!NOT_TEXT.test(key.name)) add(`${id}.${key.name}`, value);
    }
  }
  return messages;
}

export function mozillaPairs(unpacked: string, scratch: string): Pair[] {
  return Object.entries(PROGRAMS).flatMap(([program, archives]) => {
    const [english, german] = (["english", "german"] as const).map((language) => {
      const folder = join(scratch, `${program}-${language}`);
      for (const path of archives[language])
        execFileSync("unzip", ["-qo", join(unpacked, path), "*.ftl", "-d", folder]);
      return messagesIn(folder, program);
    });
    return byId(english, german);
  });
}

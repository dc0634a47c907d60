import { expect, test } from "vitest";
import { bytesOf, textOf } from "../../test/support/format-suite.ts";
import { scripted } from "../../test/support/scripted.ts";
import { TranslationMemory } from "../memory/memory.ts";
import { translateFile } from "./translate-file.ts";

async function translated(name, file, pairs, sentences = {}) {
  const model = scripted((sentence) => sentences[sentence] ?? "Vom Modell");
  const result = await translateFile(model, bytesOf(file), { name, memory: new TranslationMemory(pairs, "de") });
  return { ...result, text: textOf(result.bytes), shown: model.shown };
}

test("a match is found however the file wraps and escapes it, needs no model, and is escaped where it lands", async () => {
  const pairs = [["Salt & pepper, [here](/a) too.", "Salz * Pfeffer, auch [hier](/a)."]];
  const { text, shown } = await translated("a.md", "> Salt &amp; pepper,\n> [here](/b) too.\n", pairs);
  expect([text, shown]).toEqual(["> Salz \\* Pfeffer, auch [hier](/b).\n", []]);
});

test("a match that lacks a code of the source is left to the model", async () => {
  const { text } = await translated("a.md", "Run `it`", [["Run `it`", "Los"]]);
  expect(text).toMatch(/Vom Modell.*`it`|`it`.*Vom Modell/);
});

test("similar strings are tried in turn, and the one that helps is named in a warning", async () => {
  const pairs = [
    ["The old playlist was saved.", "Die alte Wiedergabeliste wurde gesichert."],
    ["The old playlist was now lost.", "Weg"],
  ];
  const { text, warnings } = await translated("a.json", '{"a": "The old playlist was lost."}', pairs, {
    "The old playlist was lost.": "Die alte Playlist wurde verloren.",
    "The old playlist was now lost.": "Die alte Playlist wurde verloren.",
    "The old playlist was saved.": "Die alte Playlist wurde gespeichert.",
  });
  expect(text).toBe('{"a": "Die alte Wiedergabeliste wurde verloren."}');
  expect(warnings).toMatchObject([{ kind: "memory", key: "a", message: expect.stringContaining("was saved.") }]);
});

test("a number that the model invents for a similar string is still warned of", async () => {
  const pairs = [["The old playlist was saved.", "Die alte Wiedergabeliste wurde gesichert."]];
  const { text, warnings } = await translated("a.json", '{"a": "The old playlist was lost."}', pairs, {
    "The old playlist was lost.": "Die alte Playlist wurde 1987 verloren.",
    "The old playlist was saved.": "Die alte Playlist wurde gespeichert.",
  });
  expect(text).toContain("Wiedergabeliste wurde 1987 verloren");
  expect(warnings.map(({ kind }) => kind)).toEqual(["memory", "digits"]);
});

test("of the model's own translations, the one in the memory's words is taken, unless it is at fault", async () => {
  const pairs = [
    ["Enter your password below to go on.", "Gib unten dein Kennwort ein."],
    ["That is not the right password here.", "Falsches Kennwort."],
    ["We keep no password on this machine.", "Hier liegt kein Kennwort."],
  ];
  const file = '["Password", "New password"]';
  const sentences = {
    "Password.": ["Passwort.", "Kennwort."],
    "New password.": ["Neues Passwort.", "Neues Kennwort 42."],
  };
  expect((await translated("a.json", file, pairs, sentences)).text).toBe('["Kennwort", "Neues Passwort"]');
  expect((await translated("a.json", file, [], sentences)).text).toBe('["Passwort", "Neues Passwort"]');
});

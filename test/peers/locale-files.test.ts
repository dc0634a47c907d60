/** Real locale files, translated by a script that writes awkward text, before their formats' own tools. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compare } from "../../bench/formats/compare.ts";
import { aapt2, JUDGES, msgfmt } from "../../bench/formats/judges.ts";
import { android } from "../../src/formats/keyed/android.ts";
import { formatOf, loadFormat } from "../../src/formats/registry.ts";
import { translateFile } from "../../src/formats/translate-file.ts";
import { scratchFolder } from "../support/folders.ts";
import { bytesOf, HOSTILE, ownText, spliced, textOf, variantsOf } from "../support/format-suite.ts";
import { need, sharedData } from "../support/peers.ts";
import { reverse, scripted } from "../support/scripted.ts";

const FILES = [
  ...["i18next.en.json", "icu.en.json", "intl_en.arb", "chrome-messages.json", "rails.en.yml", "allauth.en.po"],
  ...["angular-1.2.xlf", "website-2.0.xlf", "android-strings.xml", "Sparkle.strings", "Localizable.xcstrings"],
];
/** It adds what most formats must escape, and an apostrophe before the first placeholder or word. */
const awkward = (sentence: string): string => `L'${sentence} "a": b & c`;

for (const name of [...FILES, "i18next.de.json", "allauth.de.po"]) {
  test(`${name} keeps its bytes when spliced with its own text, however it is saved`, async (context) => {
    const file = readFileSync(sharedData(context, `documents/${name}`));
    const format = await loadFormat(formatOf(name, file));
    const target = name.endsWith(".xcstrings") ? "de" : undefined;
    for (const [variant, bytes] of [["as it is", file] as const, ...variantsOf(textOf(file))]) {
      const own = ownText(format, bytes, target);
      expect(own.length).toBeGreaterThan(20);
      expect(Buffer.compare(format.splice(bytes, own, target), bytes), variant).toBe(0);
    }
  });
}

for (const name of FILES) {
  test(`${name} in Polish loses nothing, and passes ${JUDGES[name]?.name ?? "its reader"}`, async (context) => {
    const [source, judge, scratch] = [sharedData(context, `documents/${name}`), JUDGES[name], scratchFolder()];
    const lacks = judge?.lacks?.();
    need(context, !lacks, `${lacks} is not installed`);
    // This catalogue has Polish already.
    const target = name.endsWith(".xcstrings") ? "ro" : "pl";
    const model = scripted(awkward, { pair: `en-${target}` });
    const { bytes, format } = await translateFile(model, readFileSync(source), { name, target });
    const output = join(scratch, name);
    writeFileSync(output, bytes);
    expect((await judge?.faults({ source, output, target, scratch })) ?? []).toEqual([]);
    const { faults, withWords, unchanged } = compare(await loadFormat(format), readFileSync(source), bytes, target);
    expect(faults).toEqual([]);
    expect(unchanged.length / withWords, unchanged.join("\n")).toBeLessThan(0.05);
  });
}

test("a template passes msgfmt in languages of one to six forms", async (context) => {
  need(context, !msgfmt.lacks?.(), "gettext is not installed");
  const template = String.raw`#, fuzzy
msgid ""
msgstr ""
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#, c-format
msgid "%s has one file\n"
msgid_plural "%s has %d files\n"
msgstr[0] ""
msgstr[1] ""
`;
  const scratch = scratchFolder();
  const output = join(scratch, "out.po");
  for (const target of ["ja", "de", "fr", "pl", "ru", "sl", "ar"]) {
    const model = scripted(reverse, { pair: `en-${target}` });
    const { bytes, leftOut } = await translateFile(model, bytesOf(template), { format: "po", target });
    writeFileSync(output, bytes);
    expect([...leftOut, ...(await msgfmt.faults({ source: output, output, target, scratch }))], target).toEqual([]);
  }
});

test("aapt2 reads any text as it was meant", async (context) => {
  need(context, !aapt2.lacks?.(), "aapt is not installed");
  const texts = fc.sample(HOSTILE, { seed: 1, numRuns: 400 }).filter((text) => !text.includes("\n"));
  const strings = texts.map((_, i) => `<string name="s${i}">${i % 2 === 0 ? "x" : "<![CDATA[x]]>"}</string>`);
  const scratch = scratchFolder();
  const output = join(scratch, "strings.xml");
  writeFileSync(
    output,
    bytesOf(spliced(android, `<resources>${strings.join("")}</resources>`, (_, key) => texts[Number(key.slice(1))])),
  );
  expect(await aapt2.faults({ source: output, output, target: "de", scratch })).toEqual([]);
  const dump = execFileSync("aapt2", ["dump", "resources", join(scratch, "app.apk")], { encoding: "utf8" });
  const found = new Map(
    Array.from(dump.matchAll(/string\/s(\d+)\n +\(\) "([^\n]*)"\n/g), ([, i, text]) => [Number(i), text]),
  );
  expect(texts.map((_, i) => found.get(i))).toEqual(texts);
});

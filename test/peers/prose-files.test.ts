/** Real pages and subtitles, translated by a script that turns every sentence round and adds what must be escaped. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { faultsOf, PROSE_FILES } from "../../bench/prose/judge.ts";
import { formatOf, loadFormat } from "../../src/formats/registry.ts";
import { translateFile } from "../../src/formats/translate-file.ts";
import { ownText, textOf, variantsOf } from "../support/format-suite.ts";
import { sharedData } from "../support/peers.ts";
import { reverse, scripted } from "../support/scripted.ts";

for (const name of PROSE_FILES) {
  test(`${name} keeps its bytes when spliced with its own text, however it is saved`, async (context) => {
    const file = readFileSync(sharedData(context, `documents/${name}`));
    const format = await loadFormat(formatOf(name, file));
    const keys = ownText(format, file).map(({ key }) => key);
    expect(keys.length).toBeGreaterThan(5);
    for (const [variant, bytes] of variantsOf(textOf(file))) {
      const own = ownText(format, bytes);
      expect(
        own.map(({ key }) => key),
        variant,
      ).toEqual(keys);
      expect(Buffer.compare(format.splice(bytes, own), bytes), variant).toBe(0);
    }
  });

  test(`${name} loses no link, code, tag or time in translation`, async (context) => {
    const file = readFileSync(sharedData(context, `documents/${name}`));
    const model = scripted((sentence) => `a { b < c * ${reverse(sentence)}`);
    const { bytes, leftOut, strings } = await translateFile(model, file, { name });
    expect([leftOut, await faultsOf(name, textOf(file), textOf(bytes))]).toEqual([[], []]);
    expect(strings.filter(({ source, text }) => source === text).length / strings.length).toBeLessThan(0.05);
  });
}

test.each([
  ["a.mdx", "A <b>c</b>", "A <b>c", "MDX compiler"],
  ["a.md", "[a](/b)", "[a](/c)", "Lost"],
  ["a.srt", "1\n00:01 --> 00:02\nYes\n", "1\n00:01 --> 00:02\n", "Lost"],
])("the judge notices a broken %s", async (name, source, output, fault) => {
  expect((await faultsOf(name, source, output))[0]).toContain(fault);
});

/** What every format that is an archive must do, as tests that its own test file runs. */
import fc from "fast-check";
import { SaxesParser } from "saxes";
import { expect, test } from "vitest";
import { type Format, Malformed } from "../../src/formats/format.ts";
import { translateFile } from "../../src/formats/translate-file.ts";
import { isTag } from "../../src/text/marked.ts";
import type { RichText } from "../../src/text/rich.ts";
import { unzipped, zipped } from "./documents.ts";
import { HOSTILE } from "./format-suite.ts";
import { reverse, scripted } from "./scripted.ts";

const RUNS = Number(process.env.DRAGOMAN_RUNS ?? 25);

/** The words of a text, with each code as its kind in brackets. A pair is the two brackets alone. */
export const outlined = (text: RichText): string =>
  text
    .map((part) =>
      typeof part === "string"
        ? part
        : (part.reads ?? { open: "[", close: "]" }[part.kind as string] ?? `(${part.kind})`),
    )
    .join("");

export const passagesIn = (format: Format, file: Uint8Array): string[] =>
  format.spans(file).map(({ text }) => outlined(text));

/** The members, once each string has gone through `change`. */
export function changed(format: Format, file: Uint8Array, change: (words: string) => string, target?: string) {
  const replacements = format.spans(file).map(({ key, text }) => ({
    key,
    text: text.map((part) => (typeof part === "string" ? change(part) : part)),
  }));
  return unzipped(format.splice(file, replacements, target));
}

export const loudly = (words: string): string => words.toUpperCase();

/** By a model that turns every sentence round. */
export async function reversed(format: string, file: Uint8Array, model = scripted(reverse)): Promise<Uint8Array> {
  const { bytes, leftOut } = await translateFile(model, file, { format, target: "de" });
  expect(leftOut).toEqual([]);
  return bytes;
}

function expectWellFormed(file: Uint8Array): void {
  for (const xml of Object.values(unzipped(file))) if (xml.startsWith("<")) new SaxesParser().write(xml).close();
}

export interface DocumentSample {
  readonly name: string;
  /** A document of one paragraph that holds this XML, and the member that has it. */
  readonly around: (xml: string) => Uint8Array;
  readonly member: string;
  /** Words as XML. */
  readonly plain: (words: string) => string;
  /** What a paragraph may be made of. Each `id="…"` in them must come through as often as it went in. */
  readonly pieces: readonly string[];
}

export function testDocument(format: Format, { name, around, member, plain, pieces }: DocumentSample): void {
  const words = ["We saw", " the dog", "s", ". ", " ", "A", "2", "&amp;"].map(plain);
  const paragraphs = fc.string({ unit: fc.constantFrom(...words, ...pieces), maxLength: 10, size: "max" });
  const sample = around(words[0] + pieces.join(words[1]));

  test("any paragraph that is given its own text keeps its bytes", () => {
    const property = fc.property(paragraphs.map(around), (file) => {
      expect(format.splice(file, format.spans(file))).toBe(file);
    });
    fc.assert(property, { seed: 1, numRuns: RUNS });
  });

  test("any paragraph keeps its markup and stays well-formed, whatever the model does", async () => {
    const models = [scripted(reverse), scripted(() => "b <u x & ]]>", { attention: "random" })];
    const ids = (file: Uint8Array) =>
      unzipped(file)
        [member].match(/id="\w+"/g)
        ?.sort();
    const property = fc.asyncProperty(paragraphs.map(around), fc.constantFrom(...models), async (file, model) => {
      const output = await reversed(name, file, model);
      expectWellFormed(output);
      expect(ids(output)).toEqual(ids(file));
      expect(unzipped(output)["media/picture.png"]).toBe(unzipped(file)["media/picture.png"]);
    });
    await fc.assert(property, { seed: 2, numRuns: RUNS });
  });

  test("any text reads back as it was written", () => {
    const file = around(plain("Hello"));
    const { key } = format.spans(file).find(({ text }) => text[0] === "Hello") ?? { key: "" };
    const squeezed = (text: string) => text.replaceAll("(pause)", " ").replace(/[ \t\n]+/g, " ");
    const property = fc.property(HOSTILE, (text) => {
      const output = format.splice(file, [{ key, text: [`We\0 ${text} go`] }]);
      expectWellFormed(output);
      const read = format.spans(output).find((span) => span.key === key)?.text ?? [];
      expect(read.filter((part) => typeof part !== "string" && isTag(part))).toEqual([]);
      expect(squeezed(outlined(read))).toBe(squeezed(`We ${text} go`));
    });
    fc.assert(property, { seed: 3, numRuns: RUNS });
  });

  test("a member reads the same with a BOM, as UTF-16 and in any letter case", () => {
    const { [member]: xml, ...others } = unzipped(sample);
    const forms = [{ [member]: `\ufeff${xml}` }, { [member]: Buffer.from(`\ufeff${xml}`, "utf16le") }];
    for (const form of [...forms, { [member.toUpperCase()]: xml }]) {
      expect(passagesIn(format, zipped({ ...others, ...form }))).toEqual(passagesIn(format, sample));
    }
  });

  test("a damaged archive is refused, or is read as it was", () => {
    const property = fc.property(fc.nat(sample.length - 1), fc.nat(255), fc.boolean(), (at, byte, isCut) => {
      const file = isCut ? sample.subarray(0, at) : sample.with(at, byte);
      let found: string[];
      try {
        found = passagesIn(format, file);
        format.splice(file, [], "de");
      } catch (error) {
        if (error instanceof Malformed) return;
        throw error;
      }
      expect(passagesIn(format, sample)).toEqual(expect.arrayContaining(found));
    });
    fc.assert(property, { seed: 4, numRuns: 3 * RUNS });
  });

  test("an external entity is not read", () => {
    const { [member]: xml, ...others } = unzipped(around(plain("We saw &secret; there.")));
    const declared = xml.replace(/^(<\?xml.*?>)?/, '$&<!DOCTYPE a [<!ENTITY secret SYSTEM "package.json">]>');
    const output = changed(format, zipped({ ...others, [member]: declared }), loudly)[member];
    expect(output).toContain("WE SAW");
    expect(output).not.toMatch(/dragoman/i);
  });
}

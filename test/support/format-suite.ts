/** What every format of text must do, as tests that its own test file runs on a sample. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { type Format, Malformed, type Replacement } from "../../src/formats/format.ts";
import type { RichText } from "../../src/text/rich.ts";

export const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);
export const textOf = (bytes: Uint8Array): string => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);

/** A text as a reader sees it, with its other codes as they are written. */
export const shown = (text: RichText = []): string =>
  text
    .map((part) => (typeof part === "string" ? part : (part.reads?.replace(/^\n$/, part.written) ?? part.written)))
    .join("");

/** The same file as other editors save it. */
export function variantsOf(text: string, hasUtf16 = true): [name: string, bytes: Uint8Array][] {
  const clean = text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  const utf16 = (): Buffer => Buffer.from(`\ufeff${clean}`, "utf16le");
  const variants: [string, Uint8Array][] = [
    ["LF", bytesOf(clean)],
    ["CRLF", bytesOf(clean.replaceAll("\n", "\r\n"))],
    ["a BOM", bytesOf(`\ufeff${clean}`)],
    ["no final newline", bytesOf(clean.trimEnd())],
  ];
  return hasUtf16 ? [...variants, ["UTF-16LE", utf16()], ["UTF-16BE", utf16().swap16()]] : variants;
}

/** What a file has for its own language, or a bilingual one for `target`. */
export function ownText(format: Format, file: Uint8Array, target?: string): Replacement[] {
  if (format.layout !== "bilingual") return format.spans(file).map(({ key, text }) => ({ key, text }));
  return format.spans(file, target).map(({ key, translation }) => ({ key, text: translation?.text }));
}

/** Splices what `change` makes of each span. It may give a plain string, or nothing to leave the span out. */
export function spliced(
  format: Format,
  file: string,
  change: (text: RichText, key: string) => RichText | string | undefined,
  target?: string,
): string {
  const replacements = format.spans(bytesOf(file), target).map(({ key, text }) => {
    const changed = change(text, key);
    return { key, text: typeof changed === "string" ? [changed] : changed };
  });
  return textOf(format.splice(bytesOf(file), replacements, target));
}

/** Words in capitals, and each count followed by the number that a model would read. */
export const shouted = (text: RichText): RichText =>
  text.flatMap(
    (part): RichText =>
      typeof part === "string" ? [part.toUpperCase()] : part.sample ? [part, `=${part.sample}`] : [part],
  );

const SYNTAX = String.raw`" ' \ \n \u0041 & &amp; < > <b> </string> ]]> <!-- /* */ // ; = : # , - ? @ ! * | { } [ ] No null 1 ~ é 😀`;
const PIECES = [...SYNTAX.split(" "), " ", "  ", "\n", "\t", ": ", " #", "\u00a0", "\u2028", "\u0085", "word"];
export const HOSTILE = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 })
  .map((pieces) => pieces.join(""));

export interface Sample {
  readonly file: string;
  /** The language that a bilingual file has, or is to get. */
  readonly target?: string;
  readonly hasUtf16?: boolean;
  /** Texts that must read back as they were written. */
  readonly texts?: fc.Arbitrary<string>;
  /** Each with the line and the column of its fault. */
  readonly malformed?: readonly (readonly [file: string, line: number, column: number])[];
}

export function testFormat(format: Format, { file, target, hasUtf16, texts = HOSTILE, malformed = [] }: Sample): void {
  const read = (bytes: Uint8Array, language = target) =>
    format.spans(bytes, format.layout === "bilingual" ? language : undefined);
  const variants = variantsOf(file, hasUtf16);

  test.each(variants)("with %s it reads the same, and its own text changes no byte", (_, bytes) => {
    const summary = (each: Uint8Array) => read(each).map(({ key, line, text }) => [key, line, shown(text)]);
    expect(summary(bytes)).toEqual(summary(bytesOf(file)));
    expect(new Set(read(bytes).map(({ key }) => key)).size).toBe(read(bytes).length || Number.NaN);
    expect(Buffer.compare(format.splice(bytes, []), bytes)).toBe(0);
    // Naming a target may rightly add its language to the file.
    const own = format.splice(bytes, ownText(format, bytes, target), target);
    expect(Buffer.compare(own, format.splice(bytes, [], target))).toBe(0);
  });

  test("any text reads back as it was written, in the file's encoding and with its line ends", () => {
    const count = read(bytesOf(file)).length;
    const inputs = [fc.constantFrom(...variants), fc.array(texts, { minLength: count, maxLength: count })] as const;
    const property = fc.property(...inputs, ([name, bytes], strings) => {
      const replacements = read(bytes).map(({ key }, i) => ({ key, text: [strings[i]], isReviewed: true }));
      const output = format.splice(bytes, replacements, target);
      const found = read(output).map((span) => [span.key, shown(span.translation?.text ?? span.text)]);
      expect(found).toEqual(replacements.map(({ key }, i) => [key, strings[i]]));
      if (/BOM|UTF/.test(name)) expect([...output.subarray(0, 2)]).toEqual([...bytes.subarray(0, 2)]);
      if (name === "CRLF") expect(textOf(output)).not.toMatch(/(?<!\r)\n/);
    });
    fc.assert(property, { seed: 1, numRuns: Number(process.env.DRAGOMAN_RUNS ?? 60) });
  });

  if (format.layout !== "running") {
    test.each(["de", "pl", "ja"])(
      "with any strings left out of a translation into %s, the rest is there",
      (language) => {
        const property = fc.property(
          fc.constantFrom(...variants),
          fc.infiniteStream(fc.boolean()),
          ([, bytes], keeps) => {
            const spans = format.spans(bytes, language);
            const replacements = spans.map(({ key }, i) => ({
              key,
              text: keeps.next().value ? [`New ${i}`] : undefined,
              isReviewed: true,
            }));
            const found = read(format.splice(bytes, replacements, language), language);
            const texts = new Map(found.map((span) => [span.key, shown(span.translation?.text ?? span.text)]));
            for (const { key, text } of replacements) if (text) expect([key, texts.get(key)]).toEqual([key, text[0]]);
            expect([...texts.values()].filter((text) => text.startsWith("New "))).toHaveLength(
              replacements.filter(({ text }) => text).length,
            );
          },
        );
        fc.assert(property, { seed: 2, numRuns: Number(process.env.DRAGOMAN_RUNS ?? 20) });
      },
    );
  }

  test("a damaged file is either refused with its place, or still keeps its bytes", () => {
    const damage = fc.tuple(fc.nat(file.length), fc.nat(8), fc.oneof(fc.constant(""), HOSTILE));
    const property = fc.property(damage, ([at, length, text]) => {
      const bytes = bytesOf(file.slice(0, at) + text + file.slice(at + length));
      try {
        read(bytes);
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        expect(error.place?.line).toBeGreaterThan(0);
        return;
      }
      const own = format.splice(bytes, ownText(format, bytes, target), target);
      expect(textOf(own)).toBe(textOf(format.splice(bytes, [], target)));
    });
    fc.assert(property, { seed: 3, numRuns: Number(process.env.DRAGOMAN_RUNS ?? 100) });
  });

  for (const [text, line, column] of malformed) {
    test(`${JSON.stringify(text.slice(0, 60))} is refused at line ${line}, column ${column}`, () => {
      expect(() => read(bytesOf(text))).toThrow(expect.objectContaining({ place: { line, column } }));
    });
  }
}

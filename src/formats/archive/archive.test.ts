import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter } from "@zip.js/zip.js";
import { expect, it, vi } from "vitest";
import { docxOf, epubOf, odtOf, unzipped } from "../../../test/support/documents.ts";
import { refusal } from "../../../test/support/runs.ts";
import { reverse, scripted } from "../../../test/support/scripted.ts";
import { translateFile } from "../translate-file.ts";
import { viewOf } from "./zip.ts";

const ODT = odtOf("<text:p>We go.</text:p>");
const translated = async (name: string, file: Uint8Array) =>
  (await translateFile(scripted(reverse), file, { name })).bytes;

async function repackedWith(options: object): Promise<Uint8Array> {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, text] of Object.entries({ ...unzipped(ODT), "Bilder/schön.png": "No text." })) {
    await writer.add(name, new Uint8ArrayReader(new TextEncoder().encode(text)));
  }
  return writer.close(new TextEncoder().encode("A comment."));
}

/** The archive says that its member unpacks to this size. */
function claiming(name: string, size: number): Uint8Array {
  const file = Buffer.from(ODT);
  viewOf(file).setUint32(file.lastIndexOf(name) - 22, size, true);
  return file;
}

it.each([
  ["a.odt", ODT, "application/vnd.oasis.opendocument.text"],
  ["a.epub", epubOf("We go."), "application/epub+zip"],
])("writes the mimetype of %s first and uncompressed, and the rest in their order", async (name, file, type) => {
  const output = await translated(name, file);
  expect(Buffer.from(output).toString("latin1", 30, 38 + type.length)).toBe(`mimetype${type}`);
  expect(Object.keys(unzipped(output)).slice(1)).toEqual(
    Object.keys(unzipped(file)).filter((each) => each !== "mimetype"),
  );
});

it.each([{ zip64: true }, { dataDescriptor: true }, { level: 0 }])(
  "reads an archive with %o, and writes a sound one",
  async (options) => {
    const output = await translated("a.odt", await repackedWith(options));
    const members: Record<string, string> = {};
    for (const entry of await new ZipReader(new Uint8ArrayReader(output), { useWebWorkers: false }).getEntries()) {
      if (entry.directory) continue;
      members[entry.filename] = Buffer.from(
        await entry.getData(new Uint8ArrayWriter(), { checkSignature: true }),
      ).toString();
    }
    expect(members).toEqual({ ...unzipped(odtOf("<text:p>go We.</text:p>")), "Bilder/schön.png": "No text." });
  },
);

it("gives a long document to the model in parts", async () => {
  const model = scripted(() => "Wort");
  const calls = vi.spyOn(model, "translatePassages");
  const body = ["One", "Two", "Three", "Four"].map((word) => `<text:p>${word} ${"-".repeat(5500)}</text:p>`).join("");
  expect((await translateFile(model, odtOf(body), { format: "odt" })).strings).toHaveLength(4);
  expect(calls.mock.calls.map(([texts]) => texts.length)).toEqual([1, 2, 1]);
});

const COMPOUND = Uint8Array.of(0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1);
const LOCKED = odtOf("", "", { "META-INF/manifest.xml": "<manifest><manifest:encryption-data/></manifest>" });

function many(): Uint8Array {
  const file = Uint8Array.from(ODT);
  viewOf(file).setUint16(file.length - 12, 20_001, true);
  return file;
}

it.each<[string, () => Uint8Array | Promise<Uint8Array>, RegExp]>([
  ["old.doc", () => COMPOUND, /^old.doc is .* Save it as .docx/],
  ["old.docx", () => COMPOUND, /^old.docx has a password, or is in a format of Office 2003/],
  ["locked.odt", () => LOCKED, /^locked.odt has a password/],
  ["packed.odt", () => repackedWith({ password: "x", zipCrypto: true }), /^packed.odt has a password/],
  ["empty.docx", () => new Uint8Array(), /^empty.docx is empty/],
  ["letter.docx", () => Buffer.from("{\\rtf1 We all go home now.}"), /^letter.docx is no zip archive/],
  ["cut.odt", () => ODT.subarray(0, -30), /^cut.odt is cut off or damaged: its end is missing/],
  ["other.docx", () => ODT, /^other.docx is not a file of Word or PowerPoint/],
  ["other.epub", () => ODT, /^other.epub is not an EPUB/],
  ["other.odt", () => docxOf(""), /^other.odt is not an OpenDocument file/],
  ["open.docx", () => docxOf("\n<w:p>"), /^open.docx, word\/document.xml, line 2, column 18: .*<w:p> is not closed/],
  ["many.odt", many, /^many.odt holds more than 20,000 files/],
  ["large.odt", () => claiming("media/picture.png", 2 ** 30), /^large.odt unpacks to more than 1 GiB/],
  ["long.odt", () => claiming("content.xml", 2 ** 27 + 1), /^long.odt has more than 128 MiB of text/],
  ["lying.odt", () => claiming("content.xml", 10), /content.xml is not what its archive says/],
])("refuses %s, and says why", async (name, make, message) => {
  expect(await refusal(translated(name, await make()))).toMatch(message);
});

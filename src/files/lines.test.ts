import { createHash } from "node:crypto";
import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { DragomanError } from "../base/errors.ts";
import { MAX_LINE_BYTES, readAllLines, readLines } from "./lines.ts";

function read(content: string | Buffer, chunkBytes = 1 << 16, options = {}): Promise<string[]> {
  const bytes = Buffer.from(content);
  async function* stream(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  return readAllLines({ name: "input", stream: stream() }, options);
}

const latin1 = (text: string): Buffer => Buffer.from(text, "latin1");
const utf16le = (text: string): Buffer => Buffer.from(text, "utf16le");
const utf16be = (text: string): Buffer => utf16le(text).swap16();

const savings: Record<string, (text: string) => Buffer> = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16 LE with a mark": (text) => utf16le(`\ufeff${text}`),
  "UTF-16 BE with a mark": (text) => utf16be(`\ufeff${text}`),
  "UTF-16 LE": utf16le,
  "UTF-16 BE": utf16be,
  CRLF: (text) => Buffer.from(text.replaceAll("\n", "\r\n")),
  CR: (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "no final newline": (text) => Buffer.from(text.slice(0, -1)),
  "gzipped UTF-16 with CRLF": (text) => gzipSync(utf16le(`\ufeff${text.replaceAll("\n", "\r\n")}`)),
  "two gzip members": (text) => Buffer.concat([gzipSync(text.slice(0, 3)), gzipSync(text.slice(3))]),
};

describe("a file as people save it", () => {
  const texts = [
    ["The ferry costs 5 €.", "", "  „Grüße“ 🎉\t"],
    ["Паром отходит в полдень.", "Мы опоздали."],
    ["渡轮中午开走了。", "我们一起等下一班。"],
  ];
  test.for(Object.keys(savings))("%s", async (saving) => {
    for (const lines of texts) {
      const bytes = savings[saving](`${lines.join("\n")}\n`);
      for (const chunkBytes of [1, 7, 1000]) expect(await read(bytes, chunkBytes)).toEqual(lines);
    }
  });

  test("Windows-1252, with the characters that Latin-1 lacks", async () => {
    // The bytes of ß“ happen to be valid UTF-8.
    const bytes = latin1("plain\n\x84Gru\xdf\x93 \x96 5 \x80\x85\nc\x9cur, \x9f\n");
    for (const size of [1, 1000]) expect(await read(bytes, size)).toEqual(["plain", "„Gruß“ – 5 €…", "cœur, Ÿ"]);
  });

  test("any text survives, however its bytes are cut", async () => {
    const line = fc.string({ unit: "grapheme" });
    const saving = fc.constantFrom("UTF-8 with a mark", "UTF-16 BE with a mark", "gzipped UTF-16 with CRLF");
    const property = fc.asyncProperty(
      fc.array(line),
      saving,
      fc.integer({ min: 1, max: 50 }),
      async (lines, as, size) => {
        expect(await read(savings[as](lines.map((each) => `${each}\n`).join("")), size)).toEqual(lines);
      },
    );
    await fc.assert(property, { seed: 1 });
  });
});

describe("encodings", () => {
  async function readAs(bytes: Buffer, encoding?: string, isSoleFile = false) {
    const notices: string[] = [];
    const lines = await read(bytes, 1000, { encoding, isSoleFile, onNotice: (notice) => notices.push(notice) });
    return [...lines, ...notices];
  }

  test.for([
    ["gbk", "\xc4\xbf\xc7\xb0", "目前"],
    ["windows-1251", "\xc5\xb8", "Её"],
    ["latin1", "Gru\xdf\x93", "Gruß“"],
    ["utf-16le", "\xee\x76\x4d\x52", "目前"],
    ["shift_jis", "\x95\x5c", "表"],
  ])("%s is obeyed where the bytes could be something else", async ([encoding, bytes, text]) => {
    expect(await readAs(latin1(bytes), encoding, true)).toEqual([text]);
    if (encoding !== "utf-16le") expect(await readAs(latin1(bytes), encoding)).toEqual([text]);
  });

  test("one that is named for several files passes over plain UTF-8, and says so", async () => {
    const bytes = Buffer.from("Fähre\n");
    expect(await readAs(bytes, "cp1251")).toEqual(["Fähre", expect.stringContaining("It is read as utf-8.")]);
    expect(await readAs(bytes, "cp1251", true)).toEqual(["FГ¤hre", expect.stringContaining("read as windows-1251.")]);
  });

  test("a byte-order mark outranks a name, and a named UTF-8 has no fallback", async () => {
    expect(await readAs(Buffer.from("\ufeff目前"), "gbk", true)).toEqual(["目前"]);
    await expect(readAs(latin1("a\nf\xfcr"), "utf-8")).rejects.toThrow("line 2: this line is not valid UTF-8");
  });

  test("a guess is told of, once, and nothing else is", async () => {
    const told = (guess: string) => expect.stringMatching(new RegExp(`^input .*${guess}.*--encoding`));
    expect((await readAs(latin1("f\xfcr\n".repeat(900)))).slice(899)).toEqual(["für", told("Windows-1252")]);
    expect(await readAs(utf16be("für\n"))).toEqual(["für", told("UTF-16BE")]);
    for (const bytes of [Buffer.from("für"), utf16be("\ufefffür")]) expect(await readAs(bytes)).toEqual(["für"]);
  });

  test.for(["schön", "It’s", "Паром", "目前"])(
    "a mix with %s is refused where it shows, in any chunks",
    async (word) => {
      const [old, modern] = [latin1("f\xfcr\n".repeat(5)), Buffer.from(`${word}\n`)];
      for (const size of [1, 1000]) {
        await expect(read(Buffer.concat([old, modern, old]), size)).rejects.toThrow("line 6: this line is UTF-8");
        await expect(read(Buffer.concat([modern, old]), size)).rejects.toThrow("line 2: this line is not valid UTF-8");
      }
    },
  );
});

describe("line ends", () => {
  test.for(["\r", "\u2028", "\u2029", "\u0085", "\f", "\v", "\0"])("%j stays inside its line", async (inner) => {
    for (const size of [1, 1000]) expect(await read(`a${inner}b\nc\n`, size)).toEqual([`a${inner}b`, "c"]);
  });

  test("blank lines count, and an empty file has none", async () => {
    expect(await read("\n\n")).toEqual(["", ""]);
    expect(await read("")).toEqual([]);
  });

  test("a typed line comes out before the next is typed, and stopping closes the stream", async () => {
    const stream = new PassThrough();
    const lines = readLines({ name: "standard input", stream });
    for (const typed of ["", "a", "für"]) {
      stream.write(`${typed}\n`);
      expect((await lines.next()).value).toEqual([typed]);
    }
    await lines.return(undefined);
    expect(stream.destroyed).toBe(true);
  });

  test("a line may reach the limit, and an endless one is refused there", async () => {
    expect((await read(`a\n${"x".repeat(MAX_LINE_BYTES)}\n`))[1].length).toBe(MAX_LINE_BYTES);
    async function* stream(): AsyncGenerator<Uint8Array> {
      yield Buffer.from("a\n");
      for (;;) yield Buffer.alloc(1 << 16, "x");
    }
    await expect(readAllLines({ name: "input", stream: stream() })).rejects.toThrow(/input, line 2: .*16 MiB/);
  });

  test("a CR-only file may be longer than the line limit", async () => {
    const lines = await read(`${"x".repeat(999)}\r`.repeat(17_000));
    expect(lines.length).toBe(17_000);
    expect(new Set(lines).size).toBe(1);
  });
});

describe("refusals", () => {
  test("a gzip file cut anywhere, or with a changed byte", async () => {
    const whole = gzipSync("one\ntwo\nthree\n");
    const path = join(scratchFolder(), "cut.gz");
    const changed = Buffer.from(whole);
    changed[12] ^= 1;
    for (const bytes of [changed, ...Array.from(whole, (_, length) => whole.subarray(0, length))]) {
      writeFileSync(path, bytes);
      await expect(readAllLines(path)).rejects.toThrow(`${path} is a cut-off or damaged gzip file`);
    }
  });

  const noise = Buffer.concat(Array.from({ length: 40 }, (_, i) => createHash("sha512").update(`${i}`).digest()));
  test.for<[string, Buffer, RegExp]>([
    [
      "a bad byte in UTF-8",
      Buffer.concat([Buffer.from("schön\nsüß\n"), latin1("f\xfcr\n")]),
      /line 3: .*not valid UTF-8/,
    ],
    ["a bad byte after a UTF-8 mark", latin1("\xef\xbb\xbfa\nf\xfcr\n"), /line 2: .*not valid UTF-8/],
    ["UTF-8 cut inside a character", Buffer.from("schön\nsü").subarray(0, -1), /line 2: .*not valid UTF-8/],
    ["UTF-16 cut inside a character", utf16le("\ufeffone\ntwo").subarray(0, -1), /line 2: .*UTF-16/],
    ["Windows-1251", latin1("1\n\xcf\xe0\xf0\xee\xec \xf3\xf8\xb8\xeb\n"), /line 2: the encoding is not/],
    ["random bytes", noise, /line 1: .*binary/],
    ["UTF-32", latin1("\xff\xfe\0\0a\0\0\0b\0\0\0c\0\0\0\n\0\0\0"), /line 1: .*binary/],
    ["a zip archive", latin1("PK\x03\x04\x14\0"), /line 1: .*zip/],
    ["a download that ends in zeros", latin1(`${"line\n".repeat(300)}${"\0".repeat(99)}`), /line 301: .*download/],
  ])("%s", async ([, bytes, message]) => {
    await expect(read(bytes)).rejects.toThrow(message);
  });

  test("UTF-8 after Windows-1252", async () => {
    const bytes = Buffer.concat([latin1("f\xfcr\nplain\n"), Buffer.from("schön\n")]);
    await expect(read(bytes, 4)).rejects.toThrow(/input, line 3: this line is UTF-8, but/);
  });

  test("a missing file and a folder", async () => {
    const folder = scratchFolder();
    await expect(readAllLines(join(folder, "lost"))).rejects.toThrow(`${join(folder, "lost")} does not exist`);
    await expect(readAllLines(folder)).rejects.toThrow(`${folder} is a folder`);
    await expect(readAllLines(folder)).rejects.toBeInstanceOf(DragomanError);
  });

  test.skipIf(!process.getuid?.())("a file without read permission", async () => {
    const path = join(scratchFolder(), "private");
    writeFileSync(path, "text\n");
    chmodSync(path, 0);
    await expect(readAllLines(path)).rejects.toThrow(`${path} cannot be read: permission denied`);
  });
});

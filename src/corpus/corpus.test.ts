import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ENGLISH, fileOf, folderOf, GERMAN, PAIRS, ROWS, read } from "../../test/support/corpora.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import { languagesOf, type Pair } from "./corpus.ts";

/** Writes the files, and returns the path of the stem `train` beside them. */
const stemOf = (files: Record<string, string | Buffer>): string => join(folderOf(files), "train");

const tsv = (content: string): string => fileOf("train.tsv", content);

describe("parallel files", () => {
  test.for(["", ".", ".en", ".de.gz"])("are found from train%s", async (ending) => {
    const stem = stemOf({ "train.en": ENGLISH, "train.de.gz": gzipSync(GERMAN), "train.fr": "Non.\n" });
    expect(await read(stem + ending, "en-de")).toEqual(PAIRS);
    await expect(read(stem + ending)).rejects.toThrow("--pair");
  });

  test("are found beside a folder of the same name, with the region spelt either way", async () => {
    const stem = stemOf({ "train.en": ENGLISH, "train.de_at": GERMAN });
    mkdirSync(stem);
    expect(await read(stem, "en-de-AT")).toEqual(PAIRS);
  });

  test.for(["", ".en"])("are found from Wörter%s however the accent is stored", async (ending) => {
    const stem = "Wörter".normalize("NFD");
    const folder = folderOf({ [`${stem}.en`]: ENGLISH, [`${stem}.de`]: GERMAN });
    expect(await read(join(folder, `Wörter${ending}`), "en-de")).toEqual(PAIRS);
  });

  test.for(["win32", "darwin"])("are found in any case on %s", async (platform) => {
    const stem = stemOf({ "Train.en": ENGLISH, "Train.de": GERMAN });
    const system = vi.spyOn(process, "platform", "get").mockReturnValue(platform);
    onTestFinished(() => system.mockRestore());
    expect(await read(stem, "en-de")).toEqual(PAIRS);
  });

  test("may end in .txt, or in another code for the language, unless two codes fit", async () => {
    expect(await read(stemOf({ "train.eng.txt": ENGLISH, "train.de_DE.txt": GERMAN }), "en-de")).toEqual(PAIRS);
    const stem = stemOf({ "train.en": ENGLISH, "train.de_AT": GERMAN, "train.de_CH": GERMAN });
    await expect(read(stem, "en-de")).rejects.toThrow(/Found .*de_AT, .*de_CH/);
  });

  test("never stand in for a table of a like name", async () => {
    const stem = stemOf({ "train.en": "one\n", "train.de": "eins\n", "train.en-de.txt": ROWS });
    expect(await read(`${stem}.en-de.txt`, "en-de")).toEqual(PAIRS);
  });

  test("may be in a code page that is named, beside a file in UTF-8", async () => {
    const stem = stemOf({ "train.de": "Fähre\n", "train.ru": Buffer.from("\xcf\xe0\xf0\xee\xec\n", "latin1") });
    expect(await read(stem, "de-ru", { encoding: "cp1251" })).toEqual([["Fähre", "Паром"]]);
    await expect(read(stem, "de-ru", { encoding: "russian" })).rejects.toThrow('--encoding "russian" is not known');
    await expect(read(stem, "de-ru", { encoding: "gbk" })).rejects.toThrow("line 1: this line is not valid");
  });

  test("are trimmed and composed, and may end in blank lines", async () => {
    const stem = stemOf({ "train.en": ` ${ENGLISH}`, "train.de": `${GERMAN.normalize("NFD")}\n \n` });
    expect(await read(stem, "en-de")).toEqual(PAIRS);
  });

  test.for(["\r", "\u2028", "\u2029", "\u0085", "\f"])("stay aligned with %j inside lines", async (inner) => {
    // The sides are long, and unequally so, so that their batches end at different lines.
    const pairs = Array.from(
      { length: 5000 },
      (_, i): Pair => [
        `source${i === 1 ? inner : " "}line ${i}`,
        `the target${i === 4 ? inner : " "}of line number ${i}`,
      ],
    );
    const [en, de] = [0, 1].map((side) => pairs.map((pair) => pair[side]).join("\n"));
    expect(await read(stemOf({ "train.en": en, "train.de": de }), "en-de")).toEqual(pairs);
  });

  test("of different lengths are refused with both counts", async () => {
    const stem = stemOf({ "train.en": ENGLISH.repeat(5000), "train.de": GERMAN });
    await expect(read(stem, "en-de")).rejects.toThrow(`${stem}.en has 10,000 lines, but ${stem}.de has 2 lines`);
    await expect(read(stem, "de-en")).rejects.toThrow(`${stem}.de has 2 lines, but ${stem}.en has 10,000 lines`);
  });

  test("are refused when one is a cut-off gzip file, even if no line is missing", async () => {
    const stem = stemOf({ "train.en": ENGLISH, "train.de.gz": gzipSync(GERMAN).subarray(0, -4) });
    await expect(read(stem, "en-de")).rejects.toThrow(`${stem}.de.gz is a cut-off`);
  });

  test("that cannot be found get a message with what is there and what to type", async () => {
    const stem = stemOf({ "train.en": ENGLISH, "train.de.gz": gzipSync(GERMAN) });
    await expect(read(stem)).rejects.toThrow(/Found .*train\.de\.gz, .*train\.en\. .*--pair en-de/);
    await expect(read(stem, "en-fr")).rejects.toThrow(`looked for ${stem}.fr, with or without .gz`);
    await expect(read(`${stem}ing`, "en-de")).rejects.toThrow(`looked for ${stem}ing.en and ${stem}ing.de`);
    await expect(read(`${stem}.en`)).rejects.toThrow(/no tabs.*one side of a parallel corpus.*--pair/);
    await expect(read(scratchFolder(), "en-de")).rejects.toThrow("is a folder");
    await expect(read(stemOf({ "train.tsv": ROWS }))).rejects.toThrow(/whole name, .*train\.tsv/);
  });
});

describe("WMT's SGML", () => {
  function sgml(set: string, sentences: readonly string[], firstId = 1): string {
    const segments = sentences.map((text, index) => `<seg id="${firstId + index}">${text}</seg>\n`).join("");
    return `<${set} setid="test" srclang="any">\n<doc docid="a&b" genre=news>\n<p>\n${segments}</p>\n</doc>\n</${set}>\n`;
  }
  const [sources, targets] = [0, 1].map((side) => PAIRS.map((pair) => pair[side]));
  const files = { "train-src.en.sgm": sgml("srcset", sources), "train-ref.de.sgm": sgml("refset", targets) };

  test.for(["", "-", "-src.en.sgm", "-ref.de.sgm"])("is found from train%s, and states a direction", async (ending) => {
    const stem = stemOf(files);
    expect(await read(stem + ending)).toEqual(PAIRS);
    expect(await languagesOf(stem + ending)).toEqual({ source: "en", target: "de" });
    expect(await read(stem + ending, "de-en")).toEqual(PAIRS.map((pair) => pair.toReversed()));
  });

  test("takes the source from src and the target from ref when both directions are there", async () => {
    const others = { "train-ref.en.sgm": sgml("refset", ["1", "2"]), "train-src.de.sgm": sgml("srcset", ["3", "4"]) };
    const stem = stemOf({ ...files, ...others });
    expect(await read(stem, "en-de")).toEqual(PAIRS);
    await expect(read(stem)).rejects.toThrow("--pair en-de");
  });

  test("need not be well-formed, and may be called .xml as IWSLT's is", async () => {
    const en = '<DOC docid=a><SEG id=1> AT&T < 5 &amp;lt; <b>\n  &quot;6&quot; </SEG><seg id="2"/></DOC>';
    const de = "<doc docid='a'>\n<seg id='1'>eins</seg>\n<seg id='2'>zwei</seg>\n";
    expect(await read(stemOf({ "train.en.xml": en, "train.de.xml": de }), "en-de")).toEqual([
      ['AT&T < 5 &lt; <b> "6"', "eins"],
      ["", "zwei"],
    ]);
  });

  test.for<[string, string, RegExp]>([
    ["a missing segment", sgml("refset", targets.slice(0, 1)), /has 2 segments, but .* has 1 segment\./],
    ["other segments", sgml("refset", targets, 2), /line 4, is segment "1" of .* line 4, is segment "2"/],
    ["an open segment", sgml("refset", targets).replace("</seg>", ""), /line 4: this <seg> is not closed/],
    ["its end cut off", sgml("refset", targets).slice(0, -12), /ref\.de\.sgm is cut off/],
  ])("with %s is refused", async ([, reference, message]) => {
    await expect(read(stemOf({ ...files, "train-ref.de.sgm": reference }))).rejects.toThrow(message);
  });

  test("without its partner says what is missing", async () => {
    const path = fileOf("test-src.en.sgm", files["train-src.en.sgm"]);
    await expect(read(path, "en-de")).rejects.toThrow("test-*.de.sgm");
    await expect(read(path)).rejects.toThrow("needs a file for each of two languages");
  });
});

test("pairs in memory are normalised and checked", async () => {
  expect(await read([[" A bear ", "Ein Ba\u0308r"]])).toEqual([["A bear", "Ein Bär"]]);
  for (const bad of ['"ab"', '["a"]', '["a", 1]', '["a", "b", "c"]', "null"]) {
    await expect(read(JSON.parse(`[["a", "b"], ${bad}]`))).rejects.toThrow("index 1 is not two strings");
  }
  await expect(read(JSON.parse("{}"))).rejects.toThrow("a path or a list of pairs");
});

test("an empty corpus is refused", async () => {
  for (const corpus of [[], tsv(""), tsv("en\tde\n\n"), stemOf({ "train.en": "", "train.de": "" })]) {
    await expect(read(corpus, "en-de")).rejects.toThrow("is empty");
  }
});

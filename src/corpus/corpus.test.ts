import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { type Corpus, languagesOf, type Pair, parseLanguages, readPairs } from "./corpus.ts";

/** Writes the files, and returns the path of the stem `train` beside them. */
function stemOf(files: Record<string, string | Buffer>): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return join(folder, "train");
}

const tsv = (content: string): string => `${stemOf({ "train.tsv": content })}.tsv`;

async function read(corpus: Corpus, pair?: string): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for await (const batch of readPairs(corpus, pair ? parseLanguages(pair) : undefined)) pairs.push(...batch);
  return pairs;
}

const PAIRS: Pair[] = [
  ["The ferry is late.", "Die Fähre hat Verspätung."],
  ["We wait, then.", "Dann warten wir."],
];
const [ENGLISH, GERMAN] = [0, 1].map((side) => PAIRS.map((pair) => `${pair[side]}\n`).join(""));
const rowsOf = (pairs: readonly (readonly string[])[]): string => pairs.map((pair) => `${pair.join("\t")}\n`).join("");
const ROWS = rowsOf(PAIRS);
const SWAPPED = rowsOf(PAIRS.map((pair) => pair.toReversed()));

describe("parallel files", () => {
  test.for(["", ".", ".en", ".de.gz"])("are found from train%s", async (ending) => {
    const stem = stemOf({ "train.en": ENGLISH, "train.de.gz": gzipSync(GERMAN), "train.fr": "Non.\n" });
    expect(await read(stem + ending, "en-de")).toEqual(PAIRS);
    expect(await languagesOf(stem + ending)).toBeUndefined();
  });

  test("are found beside a folder of the same name, with the region spelt either way", async () => {
    const stem = stemOf({ "train.en": ENGLISH, "train.de_at": GERMAN });
    mkdirSync(stem);
    expect(await read(stem, "en-de-AT")).toEqual(PAIRS);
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

describe("tab-separated files", () => {
  test.for([
    ["a third column", ROWS.replaceAll("\n", "\tCC-BY\n")],
    ["empty rows", `\n${ROWS.replaceAll("\n", "\n\t\n \n")}`],
    ["codes", `en\tde\n${ROWS}`],
    ["codes in the other order", `DE\tEn\n${SWAPPED}`],
    ["three-letter codes and regions", `deu\ten_US\n${SWAPPED}`],
    ["names", `GERMAN \t english\n${SWAPPED}`],
    ["own names and longer headings", `Deutsch\tEnglish sentence\n${SWAPPED}`],
    ["source and target", `Target\tsource_text\n${SWAPPED}`],
    ["more languages", `id\tfr\ten\tde\n${rowsOf(PAIRS.map((pair) => ["1", "Non.", ...pair]))}`],
    ["titles", `Harbour phrases\t\nSaved:\tMonday\nde\ten\n${SWAPPED}`],
    ["a block of notes", `Author\tAda\n\nde\ten\n${SWAPPED}`],
    ["every cell quoted", `"de"\t"en"\n${SWAPPED.replace(/[^\t\n]+/g, '"$&"')}`],
  ])("with %s read like a clean one", async ([, content]) => {
    expect(await read(tsv(content), "en-de")).toEqual(PAIRS);
  });

  test("state their languages only in a header that names two", async () => {
    const path = tsv(`No.\tGerman\tpt_br\n1\tJa.\tSim.\n`);
    expect(await languagesOf(path)).toEqual({ source: "de", target: "pt-BR" });
    expect(await read(path)).toEqual([["Ja.", "Sim."]]);
    for (const header of ["", "source\ttarget\n", "en\tde\tfr\n"]) {
      expect(await languagesOf(tsv(header + ROWS))).toBeUndefined();
    }
  });

  test("are refused when the header and --pair do not settle two columns", async () => {
    await expect(read(tsv(`en\tfr\n${ROWS}`), "en-de")).rejects.toThrow(/line 1: .*en, fr.*en-de/);
    await expect(read(tsv(`en\tde-AT\tde-CH\n${ROWS}`), "en-de")).rejects.toThrow(/de-AT, de-CH/);
    await expect(read(tsv(`en\tde\tfr\n${ROWS}`))).rejects.toThrow(/more than two languages.*--pair/);
  });

  test.for<[string, Pair[]]>([
    ["words that are also codes", [["It", "Es"], ...PAIRS]],
    ["a language's name and its translation", [["German", "Deutsch"], ...PAIRS]],
    ["a heading-like pair after real ones", [...PAIRS, ["source", "target"]]],
    ["an unbalanced quotation mark", [['"Stop', "Halt"], ...PAIRS, ['now"', 'jetzt"']]],
    ["quoted speech", [['"Hi," he said. "Come."', '"Komm!"'], ['"Yes?""No."', '"Ja?" "Nein."'], ...PAIRS]],
    ["a quotation alone", [['"Sit, please."', '"Setz dich, bitte."'], ...PAIRS]],
    [
      "words special to JavaScript or to a model",
      [
        ["constructor", "__proto__"],
        ["10", "</s>"],
      ],
    ],
  ])("keep %s", async ([, pairs]) => {
    expect(await read(tsv(rowsOf(pairs)), "en-de")).toEqual(pairs);
  });

  test("lose the quoting that a spreadsheet added", async () => {
    const doubled = '"""Hi,"" he said."\t"Hallo, sagte er."\n"a\tb"\tc\nd\te\n';
    expect(await read(tsv(doubled))).toEqual([
      ['"Hi," he said.', "Hallo, sagte er."],
      ["a\tb", "c"],
      ["d", "e"],
    ]);
    const commas = rowsOf(Array(4).fill(PAIRS).flat());
    expect(await read(tsv(commas.replaceAll("We wait, then.", '"$&"')))).toEqual(Array(4).fill(PAIRS).flat());
    const late = await read(tsv(`${ROWS.repeat(600)}"A 5"" nail"\tEin Nagel\n`));
    expect(late.at(-1)).toEqual(['A 5" nail', "Ein Nagel"]);
  });

  test("give a line without a tab an empty target", async () => {
    expect(await read(tsv(`${ROWS}Alone.\n${ROWS}`))).toEqual([...PAIRS, ["Alone.", ""], ...PAIRS]);
  });

  test.for([
    [ROWS.replaceAll("\t", ";"), "semicolons"],
    [ROWS.replaceAll("\t", ","), "commas"],
    ['{"en":"Yes","de":"Ja"}\n', "JSON"],
    [`${ENGLISH.repeat(20)}A stray\ttab.\n`, "a tab on only 1 of its first 41 lines"],
  ])("that are something else are told so (%#)", async ([content, cause]) => {
    await expect(read(tsv(content))).rejects.toThrow(cause);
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

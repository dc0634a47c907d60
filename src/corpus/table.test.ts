import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ENGLISH, fileOf, PAIRS, ROWS, read, rowsOf, SWAPPED } from "../../test/support/corpora.ts";
import { MAX_LINE_BYTES } from "../files/lines.ts";
import { languagesOf, type Pair } from "./corpus.ts";

const tsv = (content: string): string => fileOf("train.tsv", content);
const csv = (content: string): string => fileOf("train.csv", content);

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
    ["roles and regions in brackets", `Target (de)\tEnglish (US)\n${SWAPPED}`],
    ["original and translation", `Translation\tOriginal\n${SWAPPED}`],
    ["a header that comes again", `en\tde\n${ROWS.replace("\n", "\nen\tde\n")}`],
    ["Tatoeba's ids", rowsOf(PAIRS.map(([source, target], id) => [`${id}`, source, `${id + 77}`, target]))],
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
    expect(await languagesOf(tsv(`target_de\tsource_en\n${SWAPPED}`))).toEqual({ source: "en", target: "de" });
    for (const header of ["", "source\ttarget\n"]) {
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

  test("join the lines of a quoted cell, wherever a batch ends", async () => {
    const pairs = await read(tsv('"one\ntwo"\teins zwei\nthree four\t"drei\n\nvier"\n'.repeat(5000)));
    expect(pairs.length).toBe(10_000);
    expect(new Set(pairs.map(String))).toEqual(new Set(["one two,eins zwei", "three four,drei vier"]));
  });

  test("never join whole rows, or lose one that ends the file", async () => {
    const pairs: Pair[] = [
      ["Stop", '"Halt'],
      ['now"', "jetzt"],
      ["Go", '"Los'],
    ];
    expect(await read(tsv(rowsOf(pairs)))).toEqual(pairs);
  });

  test("with no header are turned round only if the name or Anki's credits show the other direction", async () => {
    expect(await read(fileOf("news-v16.de-en.tsv", SWAPPED), "en-de")).toEqual(PAIRS);
    expect(await read(fileOf("news-v16.de-en.tsv", ROWS), "en-de", { columns: "1,2" })).toEqual(PAIRS);
    expect(await read(tsv(ROWS), "de-en")).toEqual(PAIRS);
    const anki = fileOf("deu.txt", ROWS.replaceAll("\n", "\tCC-BY 2.0 (France) Attribution: tatoeba.org #1\n"));
    expect(rowsOf(await read(anki, "de-en"))).toBe(SWAPPED);
    expect(await languagesOf(anki)).toEqual({ source: "en", target: "de" });
  });

  test("take their columns by heading or by number", async () => {
    const rows = rowsOf(PAIRS.map(([source, target]) => ["A note", target, source]));
    const path = tsv(`Phrases\nRemark\tTheirs\tOurs\n${rows}`);
    expect(await read(path, "en-de", { columns: "ours, THEIRS" })).toEqual(PAIRS);
    expect(await read(tsv(rows), "en-de", { columns: "3,2" })).toEqual(PAIRS);
    expect(await read(tsv(`note\tde\ten\n${rows}`), undefined, { columns: "3,2" })).toEqual(PAIRS);
    for (const columns of ["ours,mine", "1,4", "0,1"]) {
      await expect(read(path, "en-de", { columns })).rejects.toThrow('its first row is "Remark", "Theirs", "Ours"');
    }
    await expect(read(path, "en-de", { columns: "2,2" })).rejects.toThrow("one column twice");
  });

  test("are told from prose", async () => {
    await expect(read(csv(`${ENGLISH.repeat(3)}One; two.\n`))).rejects.toThrow("no columns");
    const stray = tsv(`${ENGLISH.repeat(20)}A stray\ttab.\n`);
    await expect(read(stray)).rejects.toThrow("a tab on only 1 of its first 41 lines");
    await expect(read(tsv("Yes, please.\nNo, thanks.\n"))).rejects.toThrow(/no tabs.*--pair.*--delimiter/);
  });
});

describe("CSV files", () => {
  const COMMAS = 'The ferry is late.,Die Fähre hat Verspätung.\n"We wait, then.",Dann warten wir.\n';

  test.for([
    ["commas", COMMAS],
    ["semicolons", ROWS.replaceAll("\t", ";")],
    ["bars", ROWS.replaceAll("\t", "|")],
    ["tabs", ROWS],
    ["Excel's hint and a header", `sep=;\nde;en\n${SWAPPED.replaceAll("\t", ";")}`],
    ["a title, empty rows and a header", `Phrases\n,\nEnglish,German\n${COMMAS.replaceAll("\n", "\n\n,\n")}`],
    ["an index, as pandas writes it", `,en,de\n${COMMAS.replace(/^(?=.)/gm, "7,")}`],
    ["the doubled CR that Python writes on Windows", `"en","de"\n${COMMAS}`.replaceAll("\n", "\r\r\n")],
    ["empty cells at the end", COMMAS.replace("\n", ",,\n")],
    ["a line break in a cell", COMMAS.replace("wait, ", "wait,\r\n")],
  ])("with %s read like a clean one, whatever they are called", async ([, content]) => {
    for (const name of ["train.csv", "train.txt"]) expect(await read(fileOf(name, content), "en-de")).toEqual(PAIRS);
  });

  test("may have spaces after their commas, and bare quotation marks", async () => {
    expect(await read(csv('A 5" nail, "Ein Nagel, 5"""\n"Hi" he said, Hallo\n'))).toEqual([
      ['A 5" nail', 'Ein Nagel, 5"'],
      ['"Hi" he said', "Hallo"],
    ]);
  });

  test("cost no error for each row of another width", async () => {
    const path = csv(`en,de\n${"Yes.,Ja.\nYes.,Ja.,\nYes.,Ja.,,\n".repeat(100)}`);
    const traces = vi.spyOn(Error, "captureStackTrace");
    onTestFinished(() => traces.mockRestore());
    expect(await read(path, "en-de", { delimiter: "," })).toEqual(Array(300).fill(["Yes.", "Ja."]));
    expect(traces.mock.calls.length).toBeLessThan(10);
  });

  test("are not cut at commas that are punctuation", async () => {
    expect(await read(csv("Yes, please.;Ja, bitte.\n"))).toEqual([["Yes, please.", "Ja, bitte."]]);
  });

  test("that two delimiters fit are refused until one is named", async () => {
    const path = csv("1.5 m;1,5 m\n");
    await expect(read(path)).rejects.toThrow('by "," or by ";". Say which, as in --delimiter ";"');
    expect(await read(path, undefined, { delimiter: ";" })).toEqual([["1.5 m", "1,5 m"]]);
  });

  test("with a comma that is not quoted are refused at its line", async () => {
    const path = csv(`en,de\n\n"two\nlines",zwei\n\nYes, please.,Ja.\n${COMMAS}`);
    await expect(read(path)).rejects.toThrow(/line 6: this row has 3 cells, but the table has 2\..*--columns 1,2/);
  });

  test("with an unbalanced quotation mark are refused at its line, whatever follows", async () => {
    for (const rest of ["", COMMAS]) {
      await expect(read(csv(`${COMMAS}\n"Stop,Halt\n${rest}`))).rejects.toThrow(
        "line 4: a quotation mark is not closed",
      );
    }
    const endless = csv(`${COMMAS}"${`${"x".repeat(1023)}\n`.repeat(MAX_LINE_BYTES / 1024 + 1)}`);
    await expect(read(endless)).rejects.toThrow("line 3: a quotation mark is not closed within 16 MiB");
  });
});

describe("columns", () => {
  const keyed = PAIRS.map(([source, target], i) => `harbour.line${i};${source};${target}\n`).join("");

  test.for([
    "Key;Source string;Target string",
    "key;sourceText;targetText",
    "Context;Source segment;Target segment",
    "Source;Term;Translation",
    "Key;English;Translation",
    "Key;Source;German",
    "msgctxt;msgid;msgstr",
  ])("are found under %s", async (header) => {
    for (const pair of [undefined, "en-de"]) expect(await read(csv(`${header}\n${keyed}`), pair)).toEqual(PAIRS);
  });

  test.for([
    ["Schlüssel;Vorlage;Fassung\n", keyed, '"Schlüssel", "Vorlage", "Fassung"'],
    ["Begriff;Wortart;Übersetzung\n", "dog;noun;Köter\n", '"Begriff", "Wortart", "Übersetzung"'],
    ["key;ours;theirs\n", "a;dog;Köter\n", '"key", "ours", "theirs"'],
    ["Key;Source;French\n", keyed, '"Key", "Source", "French"'],
    ["Key;Source string\n", "ferry.late;The ferry is late.\n", '"Key", "Source string"'],
    ["", keyed, '"harbour.line0", "The ferry is late."'],
  ])("are listed where %j does not give the sides", async ([header, rows, listed]) => {
    const refusal = await read(csv(header + rows), "en-de").catch(({ message }) => message);
    expect(refusal).toContain(listed);
    expect(refusal).toContain("--columns");
  });

  test("that are taken by their place, from more than two, are told of", async () => {
    const onNotice = vi.fn();
    expect(await read(tsv(ROWS.replaceAll("\n", "\tChecked.\n")), "en-de", { onNotice })).toEqual(PAIRS);
    expect(onNotice.mock.calls).toEqual([[expect.stringContaining("columns 1 and 2 are read")]]);
  });

  test.for([",", ";", "\t"])("stand one further right in a table from R, with %j", async (delimiter) => {
    const rows = [["de", "en"], ...PAIRS.map(([en, de], i) => [`${i + 1}`, de, en])];
    const path = csv(rows.map((cells) => `${cells.map((cell) => `"${cell}"`).join(delimiter)}\n`).join(""));
    for (const columns of [undefined, "en,de", "3,2"]) expect(await read(path, "en-de", { columns })).toEqual(PAIRS);
  });

  test.for([
    ["R's, saved again by a spreadsheet", "en\tde\t\n", "7\t$&"],
    ["R's, with a tab at each line's end", "en\tde\t\n", "7\t$&\t"],
    ["R's, with a column of ids", "id\ten\tde\n", "7\t7\t$&"],
    ["ids, and notes with no heading", "id\ten\tde\n", "7\t$&\tChecked."],
  ])("are found in a table of %s", async ([, header, row]) => {
    expect(await read(tsv(header + ROWS.replace(/.+/g, row)), "en-de")).toEqual(PAIRS);
  });

  test("are at most 16,384", async () => {
    const wide = (cells: number) => read(csv(`a,b\nc,d${",".repeat(cells - 2)}\n`), "en-de", { delimiter: "," });
    expect(await wide(16_384)).toHaveLength(2);
    await expect(wide(16_385)).rejects.toThrow("line 2: this row has over 16,384 cells");
  });
});

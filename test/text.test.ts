/** The handling of text with a real model, from the library and the command line. */
import { spawnSync } from "node:child_process";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";
import { drawMix, faultsOf, TERMS } from "../bench/text/mixes.ts";
import { Random } from "../src/base/random.ts";
import { Translator } from "../src/translate/translator.ts";
import { MAIN, run } from "./support/cli.ts";
import { PAIRS, suiteFolder } from "./support/runs.ts";

const home = suiteFolder();
const dragoman = (flags: string, input?: string) => run(home, `translate --model model --threads 1 ${flags}`, input);
const [FIRST, SECOND] = ["Do we work behind the house?", "Has he eaten the apples?"];
const PAGE = `<!DOCTYPE html>\r\n<p>${FIRST.replace("house", "<b>house</b>")}\r\n<p>${"x".repeat(300)}`;
const CITY = "Łódź";
const latin2 = (text: string) => Buffer.from(text.replaceAll(CITY, "\xa3\xf3d\xbc"), "latin1");
const legacyPage = (charset: string) => `<!DOCTYPE html>\n<meta charset="${charset}">\n<pre>${CITY}</pre>`;
const LATE_PAGE = legacyPage("ISO-8859-2").replace("<meta", `<!-- <meta charset="gbk">${" ".repeat(70_000)} --><meta`);
let translator: Translator;

beforeAll(async () => {
  cpSync(fileURLToPath(new URL("fixtures/format-1/run", import.meta.url)), join(home, "model"), { recursive: true });
  const files = {
    "page.html": PAGE,
    "terms.csv": '\ufeffGerman;English\r\n"Haus; Hof";house\r\n\r\n',
    "keep.txt": "\ufeff apples \r\n\r\n",
    "twice.tsv": "house\tHaus\nhouse\tHeim\n",
    "latin2.txt": latin2(`${FIRST.replace("house", CITY)}\n${SECOND}\n`),
    "latin2.tsv": latin2(`apples\t${CITY}\n`),
    "latin2.keep": latin2(`${CITY}\n`),
    "latin2.html": latin2(legacyPage("ISO-8859-2")),
    "mislabelled.html": latin2(legacyPage("ISO-8859-1")),
    "late.html": latin2(LATE_PAGE),
    "marked.html": `\ufeff${legacyPage("utf-8")}`,
    "more.json": '{"apples": "Birnen"}',
    "bogus.html": legacyPage("none"),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  translator = await Translator.load(join(home, "model"), { threads: 1 });
}, 120_000);
afterAll(() => translator.dispose());

const textOf = async (text: string, options = {}) => (await translator.translate(text, options)).text;

it("loses and doubles nothing in seeded mixes", async () => {
  const [random, sentences] = [new Random(1), PAIRS.map(([source]) => source)];
  const mixes = Array.from({ length: 100 }, () => drawMix(random, sentences));
  const texts = await Promise.all(mixes.map(({ text, format }) => textOf(text, { format, beam: 1, ...TERMS })));
  expect(mixes.flatMap((mix, i) => faultsOf(mix, texts[i]))).toEqual([]);
});

it("gives a sentence the same words beside another, in capitals and in tags", async () => {
  const [first, second] = [await textOf(FIRST, { split: false }), await textOf(SECOND, { split: false })];
  expect(await textOf(`${FIRST} 🎉  ${SECOND}`)).toBe(`${first} 🎉  ${second}`);
  expect(await textOf(FIRST.toUpperCase())).toBe(first.toUpperCase());
  const tagged = await textOf("Do <i>we <b>work</b></i>\n behind<wbr> the house?", { format: "html" });
  expect(tagged.replace(/<.*?>/g, "")).toBe(first);
});

it("prints each sentence's subwords and attention", async () => {
  const { attention } = JSON.parse((await dragoman("--json --attention", `${FIRST} ${SECOND}`)).stdout);
  expect(attention.map(({ source }) => source.join("").replaceAll("▁", " "))).toEqual([
    ` ${FIRST}</s>`,
    ` ${SECOND}</s>`,
  ]);
  const [{ source, target, cross }] = attention;
  expect(cross[0][0]).toHaveLength(target.length * source.length);
  expect(cross[0][0].reduce((sum, weight) => sum + weight)).toBeCloseTo(target.length, 2);
});

it("reads terms from files as people save them, and answers as the library does", async () => {
  const { stdout } = await dragoman("--glossary terms.csv --do-not-translate keep.txt", `${FIRST}\n${SECOND}\n`);
  const options = { glossary: { house: "Haus; Hof" }, doNotTranslate: ["apples"] };
  expect(stdout).toBe(await textOf(`${FIRST}\n${SECOND}\n`, options));
  expect(stdout).toMatch(/Haus; Hof.*\n.*apples/);
});

it("adds up glossaries, and says when another flag is given twice", async () => {
  const flags = "--glossary terms.csv --glossary more.json --beam 2 --beam 1";
  const { stdout, stderr } = await dragoman(flags, `${FIRST}\n${SECOND}\n`);
  expect(stdout).toMatch(/Haus; Hof.*\n.*Birnen/);
  expect(stderr.match(/^warning: --.*/gm)).toEqual([expect.stringMatching(/--beam .* The last one holds/)]);
});

it.each([
  ["\r", "\r"],
  ["\r\n", "\n"],
])("keeps the line ends %j and %j, and ends the last line likewise", async (a, b) => {
  const { stdout } = await dragoman("--beam 1", `${FIRST}${a}${b}${SECOND}`);
  expect(stdout.match(/\r\n|\r|\n/g)).toEqual([a, b, b]);
});

it
  .skipIf(process.platform === "win32")
  .each(["translate --model model --threads 1", "tokenize --model model", "train --help"])(
  "%s fails when a file takes only part of its output",
  (line) => {
    const script = `ulimit -f 1; exec "$0" "$1" ${line} > short.txt`;
    const input = `${FIRST}\n`.repeat(60);
    const { status, stderr } = spawnSync("sh", ["-c", script, process.execPath, MAIN], { cwd: home, input });
    expect(`${stderr}`).toContain("error: Standard output could not be written");
    expect(status).toBe(1);
  },
);

it("reads an HTML file as one document, and names the line of a warning", async () => {
  const { stdout, stderr } = await dragoman("page.html");
  expect(stdout).toBe(await textOf(PAGE, { format: "html" }));
  expect(stdout).toMatch(/^<!DOCTYPE html>\r\n<p>.*Haus.*\r\n<p>x+$/);
  expect(stderr).toContain("warning: page.html, line 3: A run of 300 characters");
});

it("reads its input and its terms in the encoding that is named", async () => {
  const { stdout } = await dragoman(
    "latin2.txt --encoding iso-8859-2 --glossary latin2.tsv --do-not-translate latin2.keep",
  );
  expect(stdout).toMatch(/^.*Łódź.*\n.*Łódź.*\n$/);
});

it.each([
  ["latin2.html", `\ufeff${legacyPage("ISO-8859-2")}`],
  ["mislabelled.html --encoding iso-8859-2", `\ufeff${legacyPage("ISO-8859-1")}`],
  ["late.html", `\ufeff${LATE_PAGE}`],
  ["marked.html", `\ufeff${legacyPage("utf-8")}`],
  ["bogus.html", legacyPage("none")],
])("reads %s in the right encoding, and writes what a browser takes for UTF-8", async (flags, page) => {
  expect((await dragoman(flags)).stdout).toBe(page);
});

it.each([
  ["--encoding klingon", "", /--encoding "klingon" is not known/],
  ["--glossary twice.tsv", "", /twice\.tsv translates "house" as both/],
  ["--target fra", "", /cannot translate into "fra"/],
  ["--format html", "<div>".repeat(300), /Standard input is HTML nested more than 256/],
])("refuses %s with one message", async (flags, input, message) => {
  expect(await dragoman(`--device wasm ${flags}`, input)).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

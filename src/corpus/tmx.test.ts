import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { fileOf, PAIRS, read } from "../../test/support/corpora.ts";
import { MAX_LINE_BYTES } from "../files/lines.ts";
import { languagesOf } from "./corpus.ts";
import { MAX_XML_DEPTH } from "./xml-stream.ts";

const tuv = ([language, text]: [string, string]): string => `<tuv xml:lang="${language}"><seg>${text}</seg></tuv>`;
const unit = (variants: Record<string, string>): string => `<tu>${Object.entries(variants).map(tuv).join("")}</tu>\n`;
const memory = (body: string, original = "*all*"): string =>
  `<tmx version="1.4"><header srclang="${original}"/><body>\n${body}</body></tmx>`;
const tmx = (body: string, original?: string): string => fileOf("a.tmx", memory(body, original));
const UNITS = PAIRS.map(([en, de]) => unit({ "DE-de": de, "en-US": en })).join("");

test("a memory is read by language, whatever the file is called", async () => {
  expect(await read(tmx(UNITS), "en-de")).toEqual(PAIRS);
  const old = `\n<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx11.dtd">${memory(UNITS.replaceAll("xml:lang", "lang"))}`;
  expect(await read(fileOf("export", old), "en-de")).toEqual(PAIRS);
});

test("the header gives the direction, or else the first unit does", async () => {
  expect(await languagesOf(tmx(UNITS, "EN"))).toEqual({ source: "en-US", target: "de-DE" });
  expect(await languagesOf(tmx(UNITS))).toEqual({ source: "de-DE", target: "en-US" });
  await expect(read(tmx(UNITS + unit({ fr: "Non." })))).rejects.toThrow("(de-DE, en-US, fr). Choose two");
});

test("markup is left out and words are kept", async () => {
  const en = 'A <bpt i="1">&lt;b></bpt>big<ept i="1">&lt;/b></ept>\n   <hi>cat</hi><ph>{<sub>x</sub>}</ph>&#x1F;&amp;';
  const body = unit({ en, de: "<![CDATA[1 < 2]]>&#33;" }).replace("<seg>", "<note>No.</note><seg>");
  expect(await read(tmx(body))).toEqual([["A big cat &", "1 < 2!"]]);
});

test("a missing language gives an empty side, and another wording another pair", async () => {
  const twice = unit({ en: "Hi", de: "Hallo", DE: "Servus" });
  expect(await read(tmx(unit({ en: "No", fr: "Non" }) + twice), "en-de")).toEqual([
    ["No", ""],
    ["Hi", "Hallo"],
    ["Hi", "Servus"],
  ]);
  await expect(read(tmx(UNITS), "en-fr")).rejects.toThrow("Its languages are DE-de, en-US");
});

test("regions are told apart, and a choice between them is asked for", async () => {
  const both = unit({ "en-US": "color", "en-GB": "colour", de: "Farbe" });
  expect(await read(tmx(both), "en-GB-de")).toEqual([["colour", "Farbe"]]);
  expect(await read(tmx(both, "en-us"), "en-de")).toEqual([["color", "Farbe"]]);
  expect(await read(tmx(both + unit({ "en-US": "gray" })), "en-US-en-GB")).toEqual([
    ["color", "colour"],
    ["gray", ""],
  ]);
  await expect(read(tmx(both), "en-de")).rejects.toThrow(/line 2: both en-US and en-GB .*--pair en-GB-de/);
});

test("the declared encoding is used", async () => {
  const text = `<?xml version="1.0" encoding="ISO-8859-2"?>${memory(unit({ en: "boat", pl: "\xb3\xf3d\xbc" }))}`;
  expect(await read(fileOf("a.tmx", Buffer.from(text, "latin1")))).toEqual([["boat", "łódź"]]);
});

test("a memory on one line may be longer than the line limit, but a unit may not", async () => {
  const long = unit({ en: "x".repeat(2 ** 20), de: "y" }).trim();
  expect((await read(tmx(long.repeat(17)))).length).toBe(17);
  const endless = unit({ en: `${"x".repeat(1020)}<ph/>`.repeat(MAX_LINE_BYTES / 1000) });
  await expect(read(tmx(endless))).rejects.toThrow("no <tu> has ended in 16 MiB");
});

test("elements may be nested up to the limit", async () => {
  const nested = (depth: number): string =>
    tmx(unit({ en: `${"<hi>".repeat(depth)}a${"</hi>".repeat(depth)}`, de: "b" }));
  expect(await read(nested(MAX_XML_DEPTH - 5))).toEqual([["a", "b"]]);
  await expect(read(nested(MAX_XML_DEPTH - 4))).rejects.toThrow("line 2: elements are nested over 100 deep");
});

test("entities of the file's own are never expanded or read", async () => {
  const [outside, dtd] = [fileOf("outside.txt", "outside"), fileOf("a.dtd", '<!ENTITY e "outside">')];
  for (const doctype of [
    `[<!ENTITY e SYSTEM "${pathToFileURL(outside)}">]`,
    `SYSTEM "${pathToFileURL(dtd)}"`,
    '[<!ENTITY d "ha"><!ENTITY e "&d;&d;">]',
  ]) {
    const path = fileOf("a.tmx", `<!DOCTYPE tmx ${doctype}>${memory(unit({ en: "&e;", de: "b" }))}`);
    await expect(read(path)).rejects.toThrow("line 2: this entity is not one of XML's own");
  }
});

test.for([
  [memory(UNITS).slice(0, -13), "the XML ends too soon"],
  [memory(UNITS + unit({ en: "1 < 2" })), "line 4: the XML is not well-formed"],
  [memory(unit({ "": "a" })), "names no language"],
  ["<xliff/>", "starts with <xliff>, so it is not TMX"],
  [memory(""), "is empty"],
])("a faulty memory is refused (%#)", async ([content, message]) => {
  await expect(read(fileOf("a.tmx", content))).rejects.toThrow(message);
});

test.for(["Fish & chips", "AT&T", "a?b=1&c=2; d"])("the bare & in %s is refused at its line", async (en) => {
  const path = fileOf("a.tmx", memory(UNITS + unit({ en, de: "b" }) + UNITS + unit({ en: "One; two", de: "b" })));
  await expect(read(path)).rejects.toThrow("line 4: there is a bare &");
});

test("a bare & is text in CDATA and in a comment", async () => {
  const path = tmx(unit({ en: "<![CDATA[a & b &; c]]>", de: "<!-- R&D -->d" }));
  expect(await read(path)).toEqual([["a & b &; c", "d"]]);
});

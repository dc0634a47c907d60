import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { fileOf } from "../../../test/support/corpora.ts";
import { readParagraphs } from "./paragraphs.ts";
import { Splitter } from "./split.ts";

async function sentencesOf(contents: string | Buffer, name = "a.txt") {
  const [splitter, sentences] = [new Splitter("en"), [] as string[]];
  for await (const batch of readParagraphs(fileOf(name, contents), {})) {
    sentences.push(...batch.flatMap((paragraph) => splitter.sentencesIn(paragraph)));
  }
  return sentences;
}

it.each([
  ["Dr. Lee came in 1990. She left.", ["Dr. Lee came in 1990.", "She left."]],
  ['<doc id="1" title="Rye">\nRye\n\n== Early uses ==\n</doc>', ["Rye", "Early uses"]],
  ["* '''Rye''' is a [[Poaceae|grass]].<ref name=a>A book.</ref> It grows.[12]", ["Rye is a grass.", "It grows."]],
  ["Rye () is hardy. Ampère (; 1775–1836) was French.", ["Rye is hardy.", "Ampère (1775–1836) was French."]],
  ["It is , or about , long. Here formula_3 is small. It is cold. falls often. It is old.", ["It is old."]],
  ['{| class="wikitable"\n|-\n| 1 || Rye\n[[Category:Grains]]\n{{Infobox|a=b}}\n88.58 (2008) kg', []],
  ["Salt &amp; pepper<br>A [mill](https://example.org).", ["Salt & pepper", "A mill."]],
  ["17\tA numbered line.\r\n", ["A numbered line."]],
  ["Hello, {{name}}! Delete %d <b>files</b>?", ["Hello, {{name}}!", "Delete %d <b>files</b>?"]],
  ["Click <b>here</b>\n**Note**:\u00a0it is \x1b[32mlate.", ["Click <b>here</b>", "**Note**: it is late."]],
  ['# A dump\n{"text": null}\n{"text": "It is old."},\n{"text": "It is cu', ["It is old."]],
  ['[\n  {\n    "text": "It is old."\n  }\n]', []],
  ["it is tokenized , as in old corpora .", ["it is tokenized , as in old corpora ."]],
  [`${"word ".repeat(100)}end. Short.`, ["Short."]],
  ['{"id": 1, "text": "Rye\\nIt grows. It is old."}\n{"id": 2}', ["Rye", "It grows.", "It is old."]],
])("splits %j", async (text, sentences) => {
  expect(await sentencesOf(text)).toEqual(sentences);
});

it("joins wrapped lines, but not a heading, a list or one sentence to a line", async () => {
  const wrapped = [
    "Chapter One",
    "The snow lay deep on the road that winter, and nobody in",
    "the village had seen a stranger for weeks. At last Mrs.",
    "Hall saw a man with a broad hat and a black and well-",
    "worn bag, who asked her at the door for the following",
    "- a room",
  ];
  expect(await sentencesOf(gzipSync(wrapped.join("\r\n")), "a.gz")).toEqual([
    "Chapter One",
    "The snow lay deep on the road that winter, and nobody in the village had seen a stranger for weeks.",
    "At last Mrs. Hall saw a man with a broad hat and a black and well-worn bag, who asked her at the door for the following",
    "a room",
  ]);
  const labels = ["save the file", "choose where the new files of this project are to go", "quit", "open a window"];
  expect(await sentencesOf(labels.join("\n"))).toEqual(labels);
});

// What `source=auto` makes of short, real sentences on a server with English to German and German to English.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Detector } from "../../src/serve/detect.ts";
import { sharedData } from "../support/peers.ts";

const shareOf = (language: string, texts: readonly string[], target: string): number => {
  const detector = new Detector([target === "de" ? "en" : "de", target]);
  return texts.filter((text) => detector.sourceOf(text, "text", target).language === language).length / texts.length;
};

test.for([
  ["en", "de"],
  ["en", "en"],
  ["de", "en"],
  ["de", "de"],
])("Tatoeba's sentences in %s are known as such, with %s as the target", ([language, target], context) => {
  const rows = readFileSync(sharedData(context, "tatoeba/test.tsv"), "utf8").trim().split("\n");
  const texts = rows.map((row) => row.split("\t")[language === "en" ? 0 : 1]);
  expect(shareOf(language, texts, target)).toBeGreaterThanOrEqual(0.99);
});

test("French news is taken for neither language", (context) => {
  const lines = readFileSync(sharedData(context, "newstest/en-fr/newstest2014.fr"), "utf8").split("\n").slice(0, 1000);
  expect(shareOf("fr", lines, "de")).toBeGreaterThanOrEqual(0.97);
});

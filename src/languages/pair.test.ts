import { expect, test } from "vitest";
import { pairFlag, parseLanguages } from "./pair.ts";

test.for([
  ["en-de", "en", "de"],
  ["EN-DE", "en", "de"],
  ["en-pt-BR", "en", "pt-BR"],
  ["es-419-en-GB", "es-419", "en-GB"],
  ["zh_Hans-en", "zh_Hans", "en"],
  ["en:pt-br", "en", "pt-br"],
  ["src-tgt", "src", "tgt"],
])("--pair %s is %s to %s", ([pair, source, target]) => {
  expect(parseLanguages(pair)).toEqual({ source, target });
  expect(parseLanguages(pairFlag({ source, target }))).toEqual({ source, target });
});

test.for(["", "en", "pt-BR", "en-pt-br", "en-", "en_de", "en-de/fr", "en-en"])("--pair %j is refused", (pair) => {
  expect(() => parseLanguages(pair)).toThrow(`--pair "${pair}"`);
});

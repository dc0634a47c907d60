import { describe, expect, test } from "vitest";
import { DragomanError } from "../base/errors.ts";
import { bleu } from "./bleu.ts";
import { chrf } from "./chrf.ts";

const MISTAKES: [input: unknown[], message: string][] = [
  [[["a", "b"], ["a"]], "The hypotheses have 2 lines but the reference has 1 line."],
  [[["a"], [["a"], ["a", "b", "c"]]], "The hypotheses have 1 line but reference 2 has 3 lines."],
  [[["a"], []], "the reference has 0 lines"],
  [[[], ["a"]], "The hypotheses have 0 lines"],
  [[[], []], "no lines to score"],
  [[[], [[]]], "no lines to score"],
  [["a", ["a"]], "hypotheses must be an array with one string for each line, not a string"],
  [[["a"]], "references must be an array with one string for each line, not undefined"],
  [[["a", 7], ["a"]], "hypotheses[1] must be a string, not a number"],
  [[new Array(1), ["a"]], "hypotheses[0] must be a string, not undefined"],
  [[["a"], [["a"], [null]]], "references[1][0] must be a string, not null"],
  [[["a"], [["a"], "a"]], "references[1] must be an array"],
  [[["a"], ["a", ["a"]]], "references[1] must be a string, not an array"],
  [[["a"], ["a"], "zh"], 'Scoring options: expected keys with values, not "zh"'],
  [[["a"], ["a"], null], "Scoring options: expected keys with values, not null"],
  [[["a"], ["a"], { lowercase: "no" }], '"lowercase" must be true or false, but is "no"'],
  [[["a"], ["a"], { tokenizer: "zh" }], 'unknown key "tokenizer". Did you mean "tokenize"?'],
];

describe.for([bleu, chrf].map((metric) => ({ name: metric.name, metric })))("$name", ({ metric }) => {
  test.for(MISTAKES)("refuses %j", ([input, message]) => {
    const call = (): unknown => Reflect.apply(metric, undefined, input);
    expect(call).toThrow(DragomanError);
    expect(call).toThrow(message);
  });

  test("takes one reference with or without a list around it", () => {
    const hypotheses = ["a b c d e", "f g"];
    const reference = ["a b c d", "f h"];
    expect(metric(hypotheses, reference)).toEqual(metric(hypotheses, [reference]));
  });
});

test.for(["moses", "toString"])("the unknown tokenizer %s is refused with the choices", (tokenize) => {
  const call = (): unknown => Reflect.apply(bleu, undefined, [["a"], ["a"], { tokenize }]);
  expect(call).toThrow(
    `"tokenize" must be "13a" or "intl" or "zh" or "char" or "none" or "paper-de" or "paper-fr", but is "${tokenize}".`,
  );
});

import { expect, test } from "vitest";
import { TOKENIZERS, type Tokenizer, tokenizerFor, tokensOf } from "./tokenizers.ts";

test.for<[Tokenizer, string, string]>([
  ["13a", "Hello, (big) world!", "Hello , ( big ) world !"],
  ["13a", "It's a well-known „fact“", "It's a well-known „fact“"],
  ["13a", "1,000.50 for 2-3 in 2024.", "1,000.50 for 2 - 3 in 2024 ."],
  ["13a", "&quot;a&quot; &amp;lt; &amp;quot;", '" a " < & quot ;'],
  ["13a", "a<skipped>b hy-\nphen end-\n", "ab hyphen end-"],
  ["intl", "It's a well-known „fact“", "It ' s a well - known „ fact “"],
  ["intl", "5€ or 1,000.50 in 2024. ", "5 € or 1,000.50 in 2024."],
  ["intl", "a😀b &amp;", "a 😀 b & amp ;"],
  ["zh", "我有3.5个iPhone，好。", "我 有 3.5 个 iPhone ， 好 。"],
  ["zh", "a—b 𠀀𠀁 かな", "a — b 𠀀𠀁 かな"],
  ["zh", " .5 in 2024. ", ".5 in 2024."],
  ["char", "a😀 b.", "a 😀 b ."],
  ["none", " Hello,  world! ", "Hello, world!"],
])("%s splits %j", ([tokenizer, line, expected]) => {
  expect(tokensOf(line, tokenizer)).toEqual(expected.split(" "));
});

test.for(TOKENIZERS)("%s knows whitespace as Python does", (tokenizer) => {
  expect(tokensOf("a\x1cb\x85c\u00a0d\u3000e\r", tokenizer)).toEqual(["a", "b", "c", "d", "e"]);
  expect(tokensOf("\ufeff", tokenizer)).toEqual(["\ufeff"]);
  expect(tokensOf(" \t", tokenizer)).toEqual([]);
});

test.for<[Tokenizer, (string | undefined)[]]>([
  ["zh", ["zh", "ZH", "zh-TW", "zh_CN", "zho", "cmn_Hans", "yue"]],
  ["char", ["ja", "jpn", "jpn_Hani", "th", "tha_Thai", "lo", "km", "my", "bo", "dz"]],
  ["13a", ["de", "pt-BR", "ko", "ru", "hi", "zh-Latn", "src", "target", "not a code", "", undefined]],
])("%s suits %j", ([tokenizer, languages]) => {
  for (const language of languages) expect(tokenizerFor(language), language).toBe(tokenizer);
});

test.for([
  [
    "paper-de",
    "„Dr. Weber kam am 3. Mai“, z.B. per E-Mail.",
    '„ Dr. Weber kam am 3. Mai " , z.B. per E ##AT##-##AT## Mail .',
  ],
  [
    "paper-de",
    "Es kostet 5,30 €, geht's noch… ja - a-b-c",
    "Es kostet 5,30 € , geht ' s noch ... ja - a ##AT##-##AT## b-c",
  ],
  ["paper-fr", "M. Roy n’a qu'un an. Il dort.", "M. Roy n' a qu' un an . Il dort ."],
] as const)("%s splits %s", ([tokenizer, line, words]) => {
  expect(tokensOf(line, tokenizer).join(" ")).toBe(words);
});

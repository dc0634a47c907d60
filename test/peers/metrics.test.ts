import { readFileSync } from "node:fs";
import { expect, type TestContext, test } from "vitest";
import { Random } from "../../src/base/random.ts";
import { VERSION } from "../../src/base/version.ts";
import { bleu } from "../../src/metrics/bleu.ts";
import { chrf } from "../../src/metrics/chrf.ts";
import { sentenceScores } from "../../src/metrics/sentences.ts";
import { isPaperStyle, TOKENIZERS, type Tokenizer } from "../../src/metrics/tokenizers.ts";
import { askPeer, sharedData } from "../support/peers.ts";

interface Question {
  hypotheses: string[];
  references: string[][];
  /** A tokenizer asks for BLEU, and null for chrF. */
  tokenize: Tokenizer | null;
  lowercase: boolean;
}
type Answer = Record<string, string | number | number[]>;

const EVERY_METRIC = [...TOKENIZERS.filter((name) => !isPaperStyle(name)), null];

function expectAgreement(context: TestContext, questions: Question[]): void {
  const answers = askPeer<Answer[]>(context, "sacrebleu_peer.py", questions);
  const near = (value: Answer[string]): unknown => {
    if (typeof value === "string") return value.replace("version:2.6.0", `version:dragoman-${VERSION}`);
    return typeof value === "number" ? expect.closeTo(value, 9) : value.map(near);
  };
  for (const [i, question] of questions.entries()) {
    const { hypotheses, references, tokenize, lowercase } = question;
    const ours = tokenize
      ? bleu(hypotheses, references, { tokenize, lowercase })
      : chrf(hypotheses, references, { lowercase });
    const theirs = Object.fromEntries(Object.entries(answers[i]).map(([key, value]) => [key, near(value)]));
    expect(ours, `question ${i}: ${JSON.stringify(question).slice(0, 1000)}`).toEqual(theirs);
  }
}

function wmt22(context: TestContext, name: string): string[] {
  return readFileSync(sharedData(context, `wmt22/${name}`), "utf8")
    .replace(/\n$/, "")
    .split("\n");
}

test.for([
  { system: "en-de.hyp.OpenNMT.de", files: ["en-de.ref.A.de"], lowercase: false },
  { system: "en-de.hyp.OpenNMT.de", files: ["en-de.ref.A.de", "en-de.ref.B.de"], lowercase: true },
  { system: "en-zh.hyp.Online-B.zh", files: ["en-zh.ref.A.zh"], lowercase: false },
])("every metric equals sacreBLEU's on $system against $files", ({ system, files, lowercase }, context) => {
  const hypotheses = wmt22(context, system);
  const references = files.map((file) => wmt22(context, file));
  const questions = EVERY_METRIC.map((tokenize) => ({ hypotheses, references, tokenize, lowercase }));
  expectAgreement(context, questions);
});

test.for([
  { system: "en-de.hyp.OpenNMT.de", files: ["en-de.ref.A.de"], tokenize: "13a", published: "35.6851" },
  {
    system: "en-de.hyp.OpenNMT.de",
    files: ["en-de.ref.A.de", "en-de.ref.B.de"],
    tokenize: "13a",
    published: "48.3994",
  },
  { system: "en-zh.hyp.Online-B.zh", files: ["en-zh.ref.A.zh"], tokenize: "zh", published: "49.1039" },
] as const)(
  "BLEU of $system is the $published that WMT22 published",
  ({ system, files, tokenize, published }, context) => {
    const references = files.map((file) => wmt22(context, file));
    expect(bleu(wmt22(context, system), references, { tokenize }).score.toFixed(4)).toBe(published);
  },
);

const AWKWARD_PIECES: string[][] = [
  ["a", "b", "the", "The", " ", " ", " a ", " b "],
  ["1", "23", ".", ",", "-", "...", "1.", ",5", "٣", "½", "²"],
  [..."!\"#$%&'()*+/:;<=>?@[\\]^_`{|}~"],
  ["<skipped>", "<SKIPPED>", "-\n", "&quot;", "&amp;", "&AMP;", "&lt;", "&gt;", "lt;", "quot;", "$&", "$1"],
  [..."\t\n\v\f\r\0\x1c\x1f\x85\u00a0\u1680\u180e\u2000\u2003\u200b\u2028\u2029\u202f\u205f\u3000\ufeff"],
  ["İ", "I", "ı", "ß", "ẞ", "Σ", "ΟΣ", "ς", "σ", "ǅ", "É", "e\u0301", "𐐀", "𐐨"],
  [..."中文。，かカ한„“—…€©😀😁𠀀𝟙𐄀", "\ud83d", "\ude00"],
];

/** One to three lines, with references that are damaged copies of them, so that long n-grams match too. */
function awkwardCorpus(random: Random): Omit<Question, "tokenize"> {
  const piece = (): string => random.pick(random.pick(AWKWARD_PIECES));
  const lines = Array.from({ length: 1 + random.below(3) }, () =>
    Array.from({ length: random.pick([0, 1, 3, 8, 20, 40]) }, piece),
  );
  const damaged = (pieces: string[]): string =>
    random.next() < 0.1
      ? ""
      : pieces.map((kept) => random.pick([kept, kept, kept, kept, `${kept} `, piece()])).join("");
  return {
    hypotheses: lines.map((pieces) => pieces.join("")),
    references: Array.from({ length: 1 + random.below(3) }, () => lines.map(damaged)),
    lowercase: random.next() < 0.5,
  };
}

test("every metric equals sacreBLEU's on awkward text", (context) => {
  const random = new Random(1);
  const corpora = Array.from({ length: 1500 }, () => awkwardCorpus(random));
  const questions = corpora.flatMap((corpus) => EVERY_METRIC.map((tokenize) => ({ ...corpus, tokenize })));
  expectAgreement(context, questions);
});

test("zh splits off the same characters as sacreBLEU's, over every code point below U+10000", (context) => {
  // A character that is split off adds to the length. The blocks are small, so that errors cannot cancel.
  const questions = Array.from({ length: 0x10000 / 16 }, (_, block): Question => {
    const line = Array.from({ length: 16 }, (_, i) => `a${String.fromCharCode(16 * block + i)}a`).join(" ");
    return { hypotheses: [line], references: [[line]], tokenize: "zh", lowercase: false };
  });
  expectAgreement(context, questions);
});

test("each sentence's scores equal sacreBLEU's, also on lines too short for four orders", (context) => {
  const firstOf = (name: string, short: string[]) => [...wmt22(context, name).slice(0, 100), ...short];
  const hypotheses = firstOf("en-de.hyp.OpenNMT.de", ["", "Ja", "Ja.", "Nein danke", "Guten Tag!", "Hallo"]);
  const references = ["A", "B"].map((each) =>
    firstOf(`en-de.ref.${each}.de`, ["Ja", "Ja", "Ja, gern.", "Ja bitte", "Guten Abend!", ""]),
  );
  const question = { hypotheses, references, tokenize: "13a", lowercase: false, sentences: true };
  const [theirs] = askPeer<Answer[][]>(context, "sacrebleu_peer.py", [question]);
  expect(sentenceScores(hypotheses, references)).toEqual(
    theirs.map(({ bleu, chrf }) => ({ bleu: expect.closeTo(bleu, 9), chrf: expect.closeTo(chrf, 9) })),
  );
});

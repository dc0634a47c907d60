import { readFileSync } from "node:fs";
import { expect, type TestContext, test } from "vitest";
import { Random } from "../../src/base/random.ts";
import { learnBpe } from "../../src/subwords/learn-bpe.ts";
import { readSubwords } from "../../src/subwords/sentencepiece.ts";
import { PieceType, readSpm, writeSpm } from "../../src/subwords/spm-file.ts";
import { askPeer, sharedData } from "../support/peers.ts";
import { asSaved, awkwardTexts, randomUnicode, sentencesOf } from "./subword-texts.ts";

const PEER = "sentencepiece_peer.py";
const LIKE_OURS = {
  model_type: "bpe",
  byte_fallback: true,
  normalization_rule_name: "identity",
  bos_id: -1,
  eos_id: 1,
};

/** Ids that no text encodes to: broken UTF-8, special tokens in the middle, word marks at the start. */
function awkwardTokenLists(model: Uint8Array): number[][] {
  const random = new Random(3);
  const texts = readSpm(model).pieces.map(({ text }) => text);
  const bytes = "20 41 80 81 8F 90 96 9F A0 BB BD BF C0 C3 E0 E2 ED EF F0 F4 F8 FF".split(" ");
  const names = ["<unk>", "</s>", "\u2581", "\u2581", ...bytes.map((byte) => `<0x${byte}>`)];
  const edgeCases = names.map((name) => texts.indexOf(name)).filter((id) => id >= 0);
  const token = () => (random.next() < 0.85 ? random.pick(edgeCases) : random.below(texts.length));
  return Array.from({ length: 10_000 }, () => Array.from({ length: random.below(8) }, token));
}

function peerModel(context: TestContext, sentences: string[], options: object): Uint8Array {
  return Buffer.from(askPeer<string>(context, PEER, { sentences: sentences.map(asSaved), options }), "base64");
}

function expectAgreement(context: TestContext, model: Uint8Array, sentences: string[]): void {
  const subwords = readSubwords(model, "model.spm");
  const texts = [
    ...sentences,
    ...awkwardTexts(5000, 1),
    ...randomUnicode(2000, 1),
    sentences.join("").replaceAll(" ", "").slice(0, 20_000),
  ];
  const encoded = texts.map((text) => subwords.encode(text));
  const tokenLists = [...encoded, ...awkwardTokenLists(model)];
  const question = { model: Buffer.from(model).toString("base64"), texts: texts.map(asSaved), tokenLists };
  const peer = askPeer<{ size: number; endToken: number; encoded: number[][]; decoded: string[] }>(
    context,
    PEER,
    question,
  );

  expect([subwords.size, subwords.endToken]).toEqual([peer.size, peer.endToken]);
  expect(texts.filter((_, i) => encoded[i].join() !== peer.encoded[i].join()).slice(0, 5)).toEqual([]);
  expect(tokenLists.filter((tokens, i) => subwords.decode(tokens) !== peer.decoded[i]).slice(0, 5)).toEqual([]);
}

function tokenCount(model: Uint8Array, sentences: string[]): number {
  const subwords = readSubwords(model, "model.spm");
  return sentences.reduce((sum, sentence) => sum + subwords.encode(sentence).length, 0);
}

test.for([
  {
    name: "Multi30k",
    size: 8000,
    train: ["multi30k/train.en.gz", "multi30k/train.de.gz"],
    heldOut: ["multi30k/test2016.en", "multi30k/test2016.de"],
  },
  { name: "Tatoeba", size: 4000, train: ["tatoeba/train.tsv.gz"], heldOut: ["tatoeba/test.tsv"] },
  { name: "Chinese", size: 6000, train: ["wmt22/en-zh.ref.A.zh"], heldOut: ["wmt22/en-zh.hyp.Online-B.zh"] },
])("$name: sentencepiece splits alike with our model, and its own gives as many tokens", async (corpus, context) => {
  const train = sentencesOf(context, corpus.train);
  const heldOut = sentencesOf(context, corpus.heldOut);
  const ours = await learnBpe(train, { size: corpus.size });
  expectAgreement(context, ours, [...heldOut, ...train.slice(0, 10_000)]);

  const theirs = peerModel(context, train, { ...LIKE_OURS, vocab_size: corpus.size });
  for (const sentences of [train, heldOut]) {
    expect(Math.abs(tokenCount(ours, sentences) / tokenCount(theirs, sentences) - 1)).toBeLessThan(0.02);
  }
});

test("an alphabet larger than the vocabulary", async (context) => {
  const sentences = sentencesOf(context, ["wmt22/en-zh.ref.A.zh"]);
  expectAgreement(context, await learnBpe(sentences, { size: 1000 }), sentences);
});

test("a model learned from awkward text", async (context) => {
  const sentences = awkwardTexts(3000, 2);
  expectAgreement(context, await learnBpe(sentences, { size: 2000 }), sentences);
});

test("a model whose scores are tied and out of order", async (context) => {
  const sentences = awkwardTexts(3000, 2);
  const file = readSpm(await learnBpe(sentences, { size: 2000 }));
  const random = new Random(4);
  const pieces = file.pieces.map((piece) => ({ ...piece, score: -random.below(4) }));
  expectAgreement(context, writeSpm({ ...file, pieces }), sentences);
});

test.for([true, false])("a BPE model that sentencepiece learned, with byte fallback %s", (byteFallback, context) => {
  const sentences = sentencesOf(context, ["multi30k/val.en", "multi30k/val.de"]);
  const options = { ...LIKE_OURS, vocab_size: 1500, byte_fallback: byteFallback, bos_id: 1, eos_id: 2, pad_id: 3 };
  expectAgreement(context, peerModel(context, sentences, options), sentences);
});

test.for(["opus-mt-tc-big-fr-en/source.spm", "unigram-byte-fallback.spm"])("the unigram model %s", (name, context) => {
  const sentences = sentencesOf(context, ["newstest/en-fr/newstest2014.fr"]).slice(0, 1000);
  // The sums of a text this long are recentred several times.
  const long = sentences.join(" ");
  expectAgreement(context, readFileSync(sharedData(context, `tokenizers/${name}`)), [...sentences, long]);
});

test.for(["bpe", "unigram"])("a %s model with NFKC and user-defined pieces", (type, context) => {
  const sentences = [...sentencesOf(context, ["multi30k/val.en"]), ...awkwardTexts(500, 5)];
  const userPieces = ["aa", "aab", "ﬁ", "\u0301a", "▁the", "__proto__", "🎉"];
  const options = { model_type: type, vocab_size: 1000, user_defined_symbols: userPieces };
  expectAgreement(context, peerModel(context, sentences, options), sentences);
});

test("a unigram model whose scores are tied, with unused pieces and pieces that span words", (context) => {
  const sentences = sentencesOf(context, ["multi30k/val.en"]);
  const file = readSpm(peerModel(context, sentences, { vocab_size: 1000, split_by_whitespace: false }));
  const random = new Random(6);
  const pieces = file.pieces.map(({ text, type }) => ({
    text,
    score: -0.1 * (text.length + random.below(3)),
    type: type === PieceType.normal && text !== "▁" && random.below(10) === 0 ? PieceType.unused : type,
  }));
  expectAgreement(context, writeSpm({ ...file, pieces }), sentences);
});

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type TestContext, test } from "vitest";
import { Random } from "../../src/base/random.ts";
import { marianFilesOf, openSubwords, type SubwordFiles } from "../../src/subwords/files.ts";
import { learnSubwords } from "../../src/subwords/learn.ts";
import { learnBpe } from "../../src/subwords/learn-bpe.ts";
import { WordCounts } from "../../src/subwords/word-counts.ts";
import { scratchFolder } from "../support/folders.ts";
import { askPeer, sharedData } from "../support/peers.ts";
import { asSaved, awkwardTexts, randomUnicode, sentencesOf } from "./subword-texts.ts";

const NEWSTEST = ["en-de/newstest2013.de", "en-de/newstest2014.de", "en-de/newstest2014.en"]
  .concat(["2013.en", "2013.fr", "2014.en", "2014.fr"].map((name) => `en-fr/newstest${name}`))
  .map((name) => `newstest/${name}`);
const CHINESE = "wmt22/en-zh.ref.A.zh";

const oddTexts = [...awkwardTexts(1500, 1), ...randomUnicode(1500, 1)];
/** MarianTokenizer reads the names of special tokens in text as those tokens. */
const oddTextsForMarian = oddTexts.filter((text) => !/<\/s>|<unk>/.test(text));

interface Answer {
  source: number[][];
  target: number[][];
  decoded: string[];
}

/** Hugging Face's tokenizer, given `files`, must give the ids of both sides, and decode these and random ids alike. */
function expectAgreement(context: TestContext, files: SubwordFiles, texts: string[]): void {
  const folder = scratchFolder();
  for (const [name, bytes] of Object.entries(files)) writeFileSync(join(folder, name), bytes);
  const { source, target } = openSubwords(files, folder);
  const random = new Random(2);
  const token = () => (random.below(9) === 0 ? target.endToken : random.below(target.size));
  const tokenLists = texts.filter((_, i) => i % 10 === 0).map((text) => target.encode(text));
  tokenLists.push(...Array.from({ length: 1000 }, () => Array.from({ length: random.below(8) }, token)));

  const peer = askPeer<Answer>(context, "tokenizers_peer.py", { folder, texts: texts.map(asSaved), tokenLists });
  expect(texts.filter((text, i) => source.encode(text).join() !== peer.source[i].join()).slice(0, 5)).toEqual([]);
  expect(texts.filter((text, i) => target.encode(text).join() !== peer.target[i].join()).slice(0, 5)).toEqual([]);
  expect(tokenLists.filter((tokens, i) => target.decode(tokens) !== peer.decoded[i]).slice(0, 5)).toEqual([]);
}

function opusFiles(context: TestContext): SubwordFiles {
  const read = (name: string) => readFileSync(sharedData(context, `tokenizers/opus-mt-tc-big-fr-en/${name}`));
  return Object.fromEntries(["source.spm", "target.spm", "vocab.json"].map((name) => [name, read(name)]));
}

test("OPUS-MT's tokenizer, on all of newstest and on other scripts", (context) => {
  const texts = [...sentencesOf(context, [...NEWSTEST, CHINESE]), ...oddTextsForMarian];
  expectAgreement(context, opusFiles(context), texts);
});

test("separate vocabularies, language tags and pieces without an id", (context) => {
  const files = opusFiles(context);
  const names = Object.keys(JSON.parse(Buffer.from(files["vocab.json"]).toString()));
  const sample = (seed: number) => {
    const kept = [
      "</s>",
      "<unk>",
      "<pad>",
      "<s>",
      ">>fra<<",
      "日本",
      ...new Random(seed).shuffle([...names]).slice(9000),
    ];
    return Buffer.from(JSON.stringify(Object.fromEntries([...new Set(kept)].map((name, id) => [name, id]))));
  };
  const tagged = [">>fra<< Oui", ">>fra<<Oui", ">>xx<< Oui", " >>fra<< Oui", ">>fra<<", ">><<<", ">>a\nb<< c <<", ">>"];
  const texts = [...sentencesOf(context, ["multi30k/val.en"]), ...oddTextsForMarian, ...tagged];
  expectAgreement(context, { ...files, "vocab.json": sample(1), "target_vocab.json": sample(2) }, texts);
});

test("our BPE as Marian's files keeps its ids and its text", async (context) => {
  const sentences = sentencesOf(context, ["multi30k/val.en", "multi30k/val.de"]);
  const files = { "subwords.spm": await learnBpe(sentences, { size: 1500 }) };
  const texts = [...sentences, ...oddTextsForMarian];
  expectAgreement(context, marianFilesOf(files), texts);

  const ours = openSubwords(files, "run").source;
  const exported = openSubwords(marianFilesOf(files), "exported").source;
  expect(texts.filter((text) => ours.encode(text).join() !== exported.encode(text).join())).toEqual([]);
});

test.for([
  {
    name: "Multi30k",
    size: 8000,
    lines: 1000,
    train: ["multi30k/train.en.gz", "multi30k/train.de.gz"],
    other: ["multi30k/val.de", ...NEWSTEST.slice(1, 3)],
  },
  {
    name: "Chinese",
    size: 6000,
    lines: 200,
    train: [CHINESE],
    other: ["wmt22/en-zh.hyp.Online-B.zh", "tatoeba/test.tsv"],
  },
])("word-pieces learned from $name", async ({ size, train, other, lines }, context) => {
  const sentences = [...sentencesOf(context, train), ...awkwardTexts(3000, 2)];
  const files = await learnSubwords(await WordCounts.of(sentences), { kind: "wordpiece", size });
  expectAgreement(context, files, [
    ...other.flatMap((path) => sentencesOf(context, [path]).slice(0, lines)),
    ...oddTexts,
  ]);
});

import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, type TestContext, test } from "vitest";
import { diskFolder } from "../../src/store/disk-folder.ts";
import { readTokenizer, type Tokenizer } from "../../src/store/hf/tokenizers/read.ts";
import { tokenizerFilesOf } from "../../src/store/hf/tokenizers/write.ts";
import { openSubwords } from "../../src/subwords/files.ts";
import { learnBpe } from "../../src/subwords/learn-bpe.ts";
import { scratchFolder } from "../support/folders.ts";
import { askPeer, sharedData } from "../support/peers.ts";
import { TOKENIZER_FAMILIES, tinyTokenizer } from "../support/tokenizers.ts";
import { sentencesOf } from "./subword-texts.ts";

const PEER = "hf_tokenizers_peer.py";
const SENTENCE = "A man is on the street.";
const AWKWARD = [
  ...["", "Österreich {name} ÄÖÜ ß", "two  spaces", "tab\there", "no\u00a0break\u3000space", " leading", "a\u0085b"],
  ...[
    "ﬁne ½ Ａ…",
    "e\u0301te\u0301",
    "日本語です",
    "🎉 👩‍👩‍👧",
    "Жук и 𠮷",
    "__proto__ constructor",
    "don't I'LL we've",
  ],
  ...[
    "1,234.50 €",
    "zero\u200bwidth",
    "Is it ? Yes , .NET",
    "Ő{ŐDragoman said Dragomans",
    "soft\u00adhyphen",
    "a < b > c",
  ],
];

interface Case {
  readonly name: string;
  readonly tokenizer: Tokenizer;
  /** What transformers opens. */
  readonly folder: string;
}

interface Answer {
  encoded: number[][];
  decoded: string[];
  tags: number[];
  sentence: number[];
}

async function caseOf(
  name: string,
  folder: string,
  type: string,
  vocabSize: number,
  peerFolder = folder,
): Promise<Case> {
  const tokenizer = await readTokenizer(diskFolder(folder), { type, json: {}, vocabSize }, {});
  return { name, tokenizer, folder: peerFolder };
}

function exported({ name, tokenizer }: Pick<Case, "name" | "tokenizer">): Case {
  const folder = scratchFolder();
  for (const [file, bytes] of Object.entries(tokenizerFilesOf({ name, ...tokenizer }).files)) {
    writeFileSync(join(folder, file), bytes);
  }
  return { name: `${name}, exported`, tokenizer, folder };
}

function jobOf({ tokenizer: { subwords, steering }, folder }: Case, allTexts: string[]) {
  const { encode, piece, endToken, beginToken, unknownToken, languageTags: tags = [], encodeTag } = subwords.source;
  // T5Tokenizer gives id 2 where SentencePiece, which mT5 and MADLAD were trained with, gives bytes.
  const isT5 = steering !== undefined && steering.by !== "language-tokens";
  const texts = allTexts.filter((text) => !isT5 || !encode(text).some((token) => /^<0x..>$/.test(piece(token))));
  const tokenLists = texts
    .map(encode)
    .filter((tokens, i) => (i < AWKWARD.length || i % 10 === 0) && !tokens.includes(unknownToken ?? -1));
  const tag = tags.find((each) => /^(<2|__)?de/.test(each));
  const start = tag === undefined ? (beginToken === undefined ? [] : [beginToken]) : (encodeTag?.(tag) ?? []);
  return {
    ...{ folder, texts, tokenLists, tags },
    language: steering?.by === "language-tokens" ? tag?.replaceAll("__", "") : undefined,
    sentence: steering?.by === "target-tag" ? `${tag} ${SENTENCE}` : SENTENCE,
    sentenceIds: [...start, ...encode(SENTENCE), endToken],
  };
}

function expectAgreement(context: TestContext, cases: Case[], lines: string[]): void {
  const jobs = cases.map((each) => jobOf(each, [...AWKWARD, ...lines]));
  const { answers } = askPeer<{ answers: Answer[] }>(context, PEER, { jobs });
  for (const [i, { name, tokenizer }] of cases.entries()) {
    const [{ texts, tokenLists, tags, sentenceIds }, peer, { source }] = [jobs[i], answers[i], tokenizer.subwords];
    const wrong = texts.filter((text, j) => source.encode(text).join() !== peer.encoded[j].join());
    expect.soft(texts.length, name).toBeGreaterThan(lines.length / 2);
    expect.soft(wrong.slice(0, 5), name).toEqual([]);
    const misspelt = tokenLists.filter((tokens, j) => source.decode(tokens).trim() !== peer.decoded[j].trim());
    expect.soft(misspelt.slice(0, 5).map(source.decode), name).toEqual([]);
    expect
      .soft(
        tags.map((tag) => source.encodeTag?.(tag).at(-1)),
        name,
      )
      .toEqual(peer.tags);
    expect.soft(sentenceIds, name).toEqual(peer.sentence);
  }
}

const newstest = (context: TestContext, step: number): string[] =>
  sentencesOf(context, ["newstest/en-de/newstest2014.en", "newstest/en-de/newstest2014.de"]).filter(
    (line, i) => line !== "" && i % step === 0,
  );

test("published tokenizers, from their vocabulary files, from tokenizer.json alone, and exported", async (context) => {
  const [root, lines] = [scratchFolder(), newstest(context, 5)];
  const names = ["google-t5/t5-small", "google/flan-t5-small", "facebook/bart-large-cnn"];
  askPeer(context, PEER, { root, download: names });
  const cases: Case[] = [];
  for (const name of names) {
    const [folder, bare] = [join(root, name), scratchFolder()];
    const { model_type: type, vocab_size: rows } = JSON.parse(readFileSync(join(folder, "config.json"), "utf8"));
    cpSync(folder, bare, { recursive: true });
    for (const file of ["spiece.model", "vocab.json", "merges.txt"]) rmSync(join(bare, file), { force: true });
    cases.push(
      await caseOf(name, folder, type, rows),
      await caseOf(`${name}, tokenizer.json`, bare, type, rows, folder),
    );
  }
  cases.push(await caseOf("M2M100", sharedData(context, "tokenizers/m2m100"), "m2m_100", 128_112));
  expectAgreement(context, [...cases, ...[0, 4, 6].map((i) => exported(cases[i]))], lines);
}, 300_000);

test("small tokenizers of every family, in each form that transformers saves, and exported", async (context) => {
  const [root, lines] = [scratchFolder(), newstest(context, 20)];
  const { rows } = askPeer<{ rows: number[] }>(context, PEER, { root, save: TOKENIZER_FAMILIES });
  const cases: Case[] = [];
  for (const [i, family] of TOKENIZER_FAMILIES.entries()) {
    const [folder, type] = [join(root, family), tinyTokenizer(family).config.model_type];
    cases.push(
      await caseOf(family, folder, type, rows[i]),
      await caseOf(`${family}, old`, `${folder}-old`, type, rows[i], folder),
    );
    if (existsSync(`${folder}-words`))
      cases.push(await caseOf(`${family}, added words`, `${folder}-words`, type, rows[i] + 3));
  }
  const subwordFiles = { "subwords.spm": await learnBpe(lines, { size: 900 }) };
  const own = { name: "own", tokenizer: { subwordFiles, subwords: openSubwords(subwordFiles, "own") } };
  expectAgreement(
    context,
    [...cases, ...[...cases.filter(({ name }) => !name.endsWith("old")), own].map(exported)],
    lines,
  );
}, 300_000);

import { describe, expect, test } from "vitest";
import { folderOf } from "../../../../test/support/corpora.ts";
import { TOKENIZER_FAMILIES, type TokenizerFamily, tinyTokenizer } from "../../../../test/support/tokenizers.ts";
import { DragomanError } from "../../../base/errors.ts";
import { openSubwords } from "../../../subwords/files.ts";
import { idsAsJson } from "../../../subwords/json-vocabulary.ts";
import { learnBpe } from "../../../subwords/learn-bpe.ts";
import { readSpm } from "../../../subwords/spm-file.ts";
import type { Subwords } from "../../../subwords/subwords.ts";
import { diskFolder } from "../../disk-folder.ts";
import { readTokenizer } from "./read.ts";
import { tokenizerFilesOf } from "./write.ts";

type Files = Record<string, string | Uint8Array | undefined>;
type Config = { model_type: string; vocab_size: number };

async function readFiles(files: Files, config: Config) {
  const present = Object.entries(files).flatMap(([name, content]) =>
    content === undefined ? [] : [[name, Buffer.from(content)]],
  );
  const folder = diskFolder(folderOf(Object.fromEntries(present)), "model");
  const [opened, notices]: string[][] = [[], []];
  const open = (name: string) => {
    opened.push(name);
    return folder.open(name);
  };
  const model = { type: config.model_type, json: config, vocabSize: config.vocab_size };
  const tokenizer = await readTokenizer({ ...folder, open }, model, { onNotice: (notice) => notices.push(notice) });
  return { name: "model", ...tokenizer, ...tokenizer.subwords, opened, notices };
}

function read(family: TokenizerFamily, changes: { files?: Files; settings?: object; config?: object } = {}) {
  const { files, config } = tinyTokenizer(family);
  const settings = JSON.stringify({ ...JSON.parse(files["tokenizer_config.json"] as string), ...changes.settings });
  return readFiles({ ...files, "tokenizer_config.json": settings, ...changes.files }, { ...config, ...changes.config });
}

const TEXT = "The dog: der Hund , or </s> <extra_id_0> <2de> __de__ deu_Latn de_DE <mask> <pad> <s> Ö.";
const idsOf = ({ size }: Subwords) => Array.from({ length: size }, (_, id) => id);
const piecesOf = ({ encode, piece }: Subwords, text: string) => encode(text).map(piece);

function allOf(subwords: Subwords) {
  const { endToken, bannedTokens, unknownToken, beginToken, languageTags, encodeTag, piece, encode, decode } = subwords;
  const tags = languageTags?.map((tag) => [tag, encodeTag?.(tag)]);
  const [pieces, ids] = [idsOf(subwords).map(piece), encode(TEXT)];
  return { endToken, bannedTokens, unknownToken, beginToken, tags, pieces, ids, text: decode(ids) };
}

describe.for(TOKENIZER_FAMILIES)("%s", (family) => {
  const { config } = tinyTokenizer(family);

  test("every row has an id, and those that are not text are banned and silent", async () => {
    const { target } = await read(family);
    expect(target.size).toBe(config.vocab_size);
    expect(target.endToken).toBe(config.eos_token_id);
    const special = idsOf(target).filter((id) => /^▁?<(?!0x).+>$|^__|^[a-z]+_[A-Z]/.test(target.piece(id)));
    const banned = target.bannedTokens.filter((id) => special.includes(id));
    expect(banned).toEqual(special.filter((id) => id !== target.endToken && id !== target.unknownToken));
    expect(target.decode([...special, ...target.encode("the dog."), ...special])).toBe("the dog.");
    expect(() => target.decode([target.size])).toThrow(RangeError);
  });

  test("typed names of special tokens are ordinary text", async () => {
    const { source } = await read(family);
    expect(source.encode(TEXT).filter((id) => id === source.endToken || source.bannedTokens.includes(id))).toEqual([]);
    if (source.unknownToken === undefined) expect(source.decode(source.encode(TEXT))).toBe(TEXT);
    else expect(piecesOf(source, "Öl")).toEqual(["▁", "<unk>", "l"]);
  });

  test("its stored files and its export give the same subwords again", async () => {
    const settings = { clean_up_tokenization_spaces: true, legacy_behaviour: family === "nllb" };
    const model = { ...(await read(family, { settings })), languages: { source: "en", target: "de" } };
    expect(allOf(openSubwords(model.subwordFiles, "stored").target)).toEqual(allOf(model.target));
    const { files, config: keys, modelType } = tokenizerFilesOf(model);
    expect(config).toMatchObject({ pad_token_id: keys.pad_token_id, eos_token_id: keys.eos_token_id });
    const withoutModel =
      "tokenizer.json" in files ? { "spiece.model": undefined, "sentencepiece.bpe.model": undefined } : {};
    for (const some of [files, { ...files, ...withoutModel }]) {
      const again = await readFiles(some, { ...keys, model_type: modelType, vocab_size: config.vocab_size });
      expect(allOf(again.target)).toEqual(allOf(model.target));
      expect([again.steering, again.languages]).toEqual([model.steering, model.languages]);
      expect(again.opened.includes("tokenizer.json")).toBe(some !== files && "tokenizer.json" in files);
    }
  });

  test.for([-20, 1000])("a model with %i more rows is refused", async (more) => {
    const reading = read(family, { config: { vocab_size: config.vocab_size + more } });
    await expect(reading).rejects.toThrow(/subwords, but the model has .*do not belong together/);
  });

  test("a file that is cut off or missing is named", async () => {
    for (const [name, content] of Object.entries(tinyTokenizer(family).files)) {
      const cut = read(family, {
        files: {
          [name]: content.slice(0, content.length - (name === "merges.txt" ? 2 : 1) - Number(name === "vocab.json")),
        },
      });
      await expect(cut).rejects.toThrow(`model/${name} is damaged`);
      if (name === "tokenizer_config.json") continue;
      await expect(read(family, { files: { [name]: undefined } })).rejects.toThrow(`model/${name} is missing`);
    }
  });
});

describe("languages", () => {
  test("T5 has the prefixes of its translation tasks, and mT5 has none", async () => {
    const prefixes = [
      { source: "en", target: "de", text: "translate English to German: " },
      { source: "en", target: "fr", text: "translate English to French: " },
    ];
    expect((await read("t5")).steering).toEqual({ by: "prefix", prefixes });
    expect((await read("mt5")).steering).toEqual({ by: "prefix", prefixes: [] });
  });

  test("MADLAD's tags follow a word mark", async () => {
    const { steering, source } = await read("madlad");
    expect([steering, source.languageTags]).toEqual([{ by: "target-tag" }, ["<2de>", "<2en>", "<2fr>", "<2zh_Hant>"]]);
    expect(source.encodeTag?.("<2fr>").map(source.piece)).toEqual(["▁", "<2fr>"]);
  });

  test.for([
    ["m2m100", 100, "__de__", 16],
    ["nllb", 202, "deu_Latn", 41],
    ["mbart50", 52, "de_DE", 2],
  ] as const)("%s has %i language tokens after its pieces", async ([family, count, tag, place]) => {
    const { steering, source } = await read(family);
    expect([steering, source.languageTags?.length]).toEqual([{ by: "language-tokens" }, count]);
    expect(source.encodeTag?.(tag)).toEqual([
      (idsOf(source).findLast((id) => source.decode([id]) !== "") as number) + 1 + place,
    ]);
  });

  test("NLLB's legacy behaviour puts the source's token last", async () => {
    const { steering } = await read("nllb", { settings: { legacy_behaviour: true } });
    expect(steering).toEqual({ by: "language-tokens", sourceTagLast: true });
  });

  test("a fine-tune's added language and word are read from added_tokens.json", async () => {
    const rows = tinyTokenizer("nllb").config.vocab_size;
    const files = { "added_tokens.json": JSON.stringify({ tyv_Cyrl: rows - 2, Ö: rows - 1 }) };
    const { source } = await read("nllb", { files });
    expect([source.languageTags?.length, source.encodeTag?.("tyv_Cyrl")]).toEqual([203, [rows - 2]]);
    expect(piecesOf(source, "the Ö")).toEqual(["▁the", "▁", "Ö"]);
    expect(source.decode(source.encode("the Ö"))).toBe("the Ö");
    expect(source.bannedTokens).not.toContain(rows - 1);
  });

  test("BART has a start token, no steering, and may lack the row of its mask", async () => {
    const { steering, source } = await read("bart", {
      config: { vocab_size: tinyTokenizer("bart").config.vocab_size - 1 },
    });
    expect([steering, source.beginToken]).toEqual([undefined, 0]);
    expect(piecesOf(source, "a  the dog's")).toEqual(["a", "Ġ", "Ġthe", "Ġdog", "'", "s"]);
  });
});

test("merges.txt may have Windows line ends and stray spaces", async () => {
  const merges = (tinyTokenizer("bart").files["merges.txt"] as string).replaceAll("\n", " \r\n \r\n");
  expect(piecesOf((await read("bart", { files: { "merges.txt": merges } })).source, " the dog")).toEqual([
    "Ġthe",
    "Ġdog",
  ]);
});

test("a setting that only another family reads is ignored", async () => {
  expect((await read("mbart50", { settings: { language_codes: "ML50" } })).source.languageTags).toHaveLength(52);
});

test.for([
  ["mbart50", "MBartTokenizerFast", "25-language mBART"],
  ["mbart50", null, "25-language mBART"],
  ["t5", "ByT5Tokenizer", '"ByT5Tokenizer", which Dragoman does not support'],
] as const)("%s with the class %s is refused", async ([family, tokenizer_class, message]) => {
  await expect(read(family, { settings: { tokenizer_class } })).rejects.toThrow(message);
});

test.for([
  [{ normalizer: { type: "Lowercase" } }, 'has the step "Lowercase"'],
  [{ pre_tokenizer: null }, "lacks the step Metaspace"],
  [{ model: { vocab: [["a"]] } }, "does not give pieces their scores"],
  [{ model: {} }, '"model.vocab" is missing'],
] as const)("a tokenizer.json with %j is refused", async ([change, message]) => {
  const json = JSON.parse(Buffer.from(tokenizerFilesOf(await read("t5")).files["tokenizer.json"]).toString());
  const files = { "spiece.model": undefined, "tokenizer.json": JSON.stringify({ ...json, ...change }) };
  await expect(read("t5", { files })).rejects.toThrow(message);
});

describe("vocabularies that give ids by name", () => {
  const model = tinyTokenizer("mbart50").files["sentencepiece.bpe.model"] as Uint8Array;
  const names = readSpm(model).pieces.map(({ text }) => text);
  const marianFiles = (kept: number) => ({
    ...{ "source.spm": model, "target.spm": model },
    "vocab.json": Buffer.from(idsAsJson([...names.slice(0, kept), "<pad>"])),
  });
  const marian = (files: Files) => readFiles(files, { model_type: "marian", vocab_size: 0 });

  test("are refused without nearly all of the pieces, and noted without many", async () => {
    await expect(marian(marianFiles(5))).rejects.toThrow(
      "model/vocab.json lacks about 96% of the pieces of model/source.spm",
    );
    expect((await marian(marianFiles(30))).notices[0]).toMatch(/lacks about 4\d% of the pieces/);
    expect((await marian(marianFiles(names.length - 1))).notices).toEqual([]);
    const files = { "vocab.json": idsAsJson(["<s>", "<pad>", "</s>", "<unk>", "other"]) };
    await expect(read("m2m100", { files })).rejects.toThrow(/lacks about 100%.*not from the same model/);
  });

  test("still open once they are stored", () => {
    expect(openSubwords(marianFiles(5), "stored").source.size).toBe(6);
  });

  test("keep clean_up_tokenization_spaces when stored and exported", async () => {
    const files = marianFiles(names.length);
    const tidy = await marian({ ...files, "tokenizer_config.json": '{"clean_up_tokenization_spaces": true}' });
    const all = [
      await marian(files),
      tidy,
      openSubwords(tidy.subwordFiles, "stored"),
      await marian(tokenizerFilesOf(tidy).files),
    ];
    expect(all.map(({ target }) => target.decode(target.encode("a , b ?")))).toEqual([
      "a , b ?",
      "a, b?",
      "a, b?",
      "a, b?",
    ]);
  });
});

test.for([
  ["t5", "a, b?"],
  ["m2m100", "a, b?"],
  ["nllb", "a , b ?"],
  ["bart", "a , b ?"],
] as const)("clean_up_tokenization_spaces in %s gives %j", async ([family, text]) => {
  const { target } = await read(family, { settings: { clean_up_tokenization_spaces: true } });
  expect(target.decode(target.encode("a , b ?"))).toBe(text);
});

test("learned BPE is written as Marian's with a pad token, and word-pieces are refused", async () => {
  const subwordFiles = { "subwords.spm": await learnBpe(["the dog and the cat"], { size: 280 }) };
  const subwords = openSubwords(subwordFiles, "own");
  const { files, config, modelType } = tokenizerFilesOf({ name: "own", subwordFiles, subwords });
  expect([modelType, config]).toEqual(["marian", { pad_token_id: subwords.target.size, eos_token_id: 1 }]);
  const { source } = await readFiles(files, { model_type: "marian", vocab_size: subwords.target.size + 1 });
  expect(source.encode(TEXT)).toEqual(subwords.source.encode(TEXT));
  const wordPieces = { "tokenizer.json": new Uint8Array() };
  expect(() => tokenizerFilesOf({ name: "own", subwordFiles: wordPieces, subwords })).toThrow(DragomanError);
});

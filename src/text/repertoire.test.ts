import { expect, test } from "vitest";
import { openSubwords } from "../subwords/files.ts";
import { idsAsJson } from "../subwords/json-vocabulary.ts";
import { learnBpe } from "../subwords/learn-bpe.ts";
import { bytesOf } from "../subwords/spelling.ts";
import { DEFAULT_SETTINGS, PieceType, writeSpm } from "../subwords/spm-file.ts";
import { Repertoire } from "./repertoire.ts";

test("how common a piece is does not depend on an alphabetical vocabulary's ids", () => {
  const commonestFirst = ["▁", "▁what", "’", "▁Tom", "▁What", ..."whatWTom'", "▁tom"];
  const model = writeSpm({
    ...DEFAULT_SETTINGS,
    pieces: [
      { text: "<unk>", score: 0, type: PieceType.unknown },
      { text: "</s>", score: 0, type: PieceType.control },
      ...commonestFirst.map((text, i) => ({ text, score: -1 - i / 100, type: PieceType.normal })),
    ],
  });
  const ids = bytesOf(idsAsJson([...commonestFirst, "<unk>", "</s>", "<pad>"].sort()));
  const repertoire = Repertoire.of(
    openSubwords({ "source.spm": model, "target.spm": model, "vocab.json": ids }, "m").source,
  );
  expect(["TOM", "WHAT"].map((word) => repertoire.usualCase(word))).toEqual(["Tom", "what"]);
  expect(repertoire.readable("Tom’")).toBe("Tom’");
});

test("learned subwords are ranked by their ids", async () => {
  const { source } = openSubwords({ "subwords.spm": await learnBpe(["the dog and the cat"], { size: 280 }) }, "m");
  const ids = Array.from({ length: source.size }, (_, id) => id);
  expect(ids.map(source.rank)).toEqual(ids);
});

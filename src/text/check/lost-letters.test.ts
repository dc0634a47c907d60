import { expect, it } from "vitest";
import { spelt } from "./lost-letters.ts";

const pieces = [
  ...["</s>", "<unk>", "▁", "à", "öl", "änderung", "oeuvre", "şcoala", "äl"],
  ..."abcdefghijklmnopqrstuvwxyzäöüâçéèêôùûîășțşţABCDEFGHIJKLMNOPQRSTUVWXYZÜÉÎß.,'-",
];

/** Longest piece first, and the unknown token for any other character. */
const subwords = {
  ...{ size: pieces.length, endToken: 0, unknownToken: 1, bannedTokens: [] },
  piece: (token) => pieces[token],
  rank: (token) => token,
  encode: (text) =>
    Array.from(`▁${text.replaceAll(" ", "▁")}`.matchAll(/änderung|oeuvre|şcoala|öl|äl|./gu), ([piece]) =>
      pieces.includes(piece) ? pieces.indexOf(piece) : 1,
    ),
  decode: (tokens) =>
    tokens
      .map((token) => (token > 1 ? pieces[token] : ""))
      .join("")
      .replaceAll("▁", " ")
      .trimStart(),
};

it.each([
  ["de", "In Österreich leben Ägypter.", ""],
  ["de", "Die Änderungen am Öl.", ""],
  ["de", "Es ist Peñas Haus.", "It is Peña's house."],
  ["de", "Nimm {name} hier.", "Take {name} here."],
  ["fr", "À Noël, ses œuvres vont en Thaïlande.", "At Noel his works go to Thailand."],
  ["ro", "Școala", ""],
])("finds the letters that %s lacks in %j", (language, text, source) => {
  expect(subwords.encode(text)).toContain(1);
  expect(spelt(subwords.encode(text), subwords, source, language)).toEqual({ text, doubtful: [] });
});

it.each([
  ["de", "Die Ämter.", "Die Ämter.", ["Ämter"]],
  ["de", "Herr Nečas kam.", "Herr Neas kam.", ["Neas"]],
  ["de", "Ein ☃ kam.", "Ein kam.", [""]],
  ["de", "☃ kam.", "kam.", [""]],
  [undefined, "Österreich", "sterreich", ["sterreich"]],
])("names the words that it had to guess in %s: %j", (language, text, guessed, doubtful) => {
  expect(spelt(subwords.encode(text), subwords, "", language)).toEqual({ text: guessed, doubtful });
});

it("takes a name as the source spells it", () => {
  expect(spelt(subwords.encode("Herr Nečas"), subwords, "Mr Necas", "de")).toEqual({
    text: "Herr Necas",
    doubtful: [],
  });
});

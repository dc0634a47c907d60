import { describe, expect, it } from "vitest";
import { scripted } from "../../../test/support/scripted.ts";

const translated = (text: string) => text.replaceAll("e", "E");
/** A part that is translated alone may come back with a capital. */
const small = (text: string) => text.replace(/\b\w/g, (letter) => letter.toLowerCase());
const TEXTS = [
  "My brother (a teacher) lives here.",
  "He left [the house] early.",
  '"Where is the key?" she asked.',
  "My pet | The garden is green",
  "House > Garden > Tree",
  "Bring tea/coffee/water here.",
  "Note: the gate is open.",
  "I guessed... maybe we should go home.",
  "My father — a teacher — is at home.",
  "He came — we left.",
];

describe.each(TEXTS)("%s", (text) => {
  it("is left whole to a model that keeps its shape", async () => {
    const model = scripted(translated, { known: /^/ });
    expect(await model.textOf(text)).toBe(translated(text));
    expect(model.shown.filter((shown) => !shown.startsWith(text))).toEqual([]);
  });

  it("keeps every part with a model that drops all after a sign", async () => {
    const dropping = (shown: string) =>
      translated(shown.replace(/ ?(?:[([|>/:—]|\.\.\.).*/, ".").replace(/(?<=key\?").*/, ""));
    expect(small(await scripted(dropping, { known: /^/ }).textOf(text))).toBe(small(translated(text)));
  });

  it("keeps every part with a model that lacks the signs", async () => {
    const model = scripted(translated, { known: /^[▁\w.?"]+$/ });
    expect(small(await model.textOf(text))).toBe(small(translated(text)));
  });
});

it("reads an ampersand that the model lacks as a word", async () => {
  const model = scripted((text) => text.replace("Tea and coffee", "Tee und Kaffee"), { known: /^[▁\w.]+$/ });
  expect(await model.textOf("Tea & coffee.")).toBe("Tee & Kaffee.");
});

it("halves a sentence with very many asides, and keeps them all", async () => {
  const { text, warnings } = await scripted(translated, { known: /^[▁\w.]+$/ }).translate(
    `We${" see (me)".repeat(20)}.`,
  );
  expect([text.match(/sEE/gi)?.length, text.match(/\(mE\)/gi)?.length]).toEqual([20, 20]);
  expect(warnings.map(({ kind }) => kind)).toContain("split");
});

it("takes three dashes or more for a list, whose parts keep their order", async () => {
  const model = scripted((text) => text.split(" ").reverse().join(" ").replace(".", ""));
  expect(await model.textOf("Home — New shoes — Red — Sale")).toBe("Home — shoes New — Red — Sale");
  expect(model.shown.slice(0, 4)).toEqual(["Home.", "New shoes.", "Red.", "Sale."]);
});

it("translates by itself a quoted sentence that the model copied", async () => {
  const model = scripted((text) => text.replace("She said", "Sie sagte").replace(/^Go home/, "Geh heim"));
  expect(await model.textOf('She said: "Go home."')).toBe('Sie sagte: "Geh heim."');
});

describe("a label that the model copied among others", () => {
  const copying = () => scripted((text) => (text.includes(">") ? text.replace("House", "Haus") : translated(text)));

  it("is translated by itself", async () => {
    expect(await copying().textOf("House > Garden > Tree")).toBe("HousE > GardEn > TrEE");
  });

  it.each(["House > Garden > Tom", "Open the House > Garden > Tree page.", "House > Garden > Tree and all its leaves"])(
    "stays beside a name or in a sentence: %s",
    async (text) => {
      expect(await copying().textOf(text)).toBe(text.replace("House", "Haus"));
    },
  );
});

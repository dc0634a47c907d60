import { describe, expect, it } from "vitest";
import { refusal } from "../../test/support/runs.ts";
import { copy, reverse, scripted } from "../../test/support/scripted.ts";

const kindsOf = ({ warnings }) => warnings.map(({ kind }) => kind);
/** Shows where the model was at work. */
const marking = (text: string) => text.replaceAll("e", "é");

async function shownFor(text: string, traits = {}, options = {}) {
  const model = scripted((sentence) => `x${sentence}`, traits);
  await model.translate(text, options);
  return model.shown;
}

describe("sentences", () => {
  it("translates each, in order, and keeps all that lies between them", async () => {
    const text = "  One.  Get two! Three?\tSeven. He left.\r\n\n- Yes. We see.\u2028 2. Nine.\0Ten. \f";
    const model = scripted(marking);
    expect(await model.textOf(text)).toBe(marking(text));
    expect(model.shown).toHaveLength(9);
  });

  it.each([
    ["en", "Dr. Weber left at 5 p.m. on Friday.|He came back."],
    ["en", "We met at 5 p.m.|He was late."],
    ["en", "J. A. Weber of the U.S. Army saw Fig. 3 and No. 7, e.g. The Wall.|No.|I did not."],
    ["en", "So did I.|Then it rose by 2.5 points...|Nobody knew."],
    ["en", '"Why?" he asked.|It holds approx. five.'],
    ["de", "Am 3. Mai bzw. am 13. Juni kam Prof. Roth, z. B. mit Obst usw.|Er blieb bis 1990.|Regen fiel."],
    ["fr", "M. Dupont et Mme. Roy sont partis.|Il pleut !|Vraiment ?"],
    ["es", "La Sra. Ruiz vive en EE. UU. desde ayer.|¿Y tú?"],
    ["ru", "Проф. Иванов живёт на ул. Ленина.|Он дома."],
    ["hi", "वह आया।|वह गया।"],
    ["xx", "Dr. Roth kam.|Sra. Ruiz vino."],
  ])("knows the full stops of %s: %s", async (language, text) => {
    const model = scripted(copy, { pair: `${language}-it`, known: /^/ });
    const { sentences } = await model.translate(text.replaceAll("|", " "));
    expect(sentences.map(({ source }) => source)).toEqual(text.split("|"));
  });

  it.each(["2.", "2)", "12.", "12)", "(2)", "(12)", "b)", "(iv)", "(<i>a</i>)", "<b>2.</b>", "- [x]"])(
    "leaves the list number %s in front",
    async (number) => {
      for (const traits of [{}, { known: /^[▁\w.-]+$/ }]) {
        expect(await scripted(reverse, traits).textOf(`  ${number} Go home.`)).toBe(`  ${number} home Go.`);
      }
    },
  );

  it("keeps the sign by which a text goes on from another", async () => {
    expect(await scripted(() => "Und.").textOf(", and ")).toBe(", und ");
  });

  it("splits chat in small letters, and at emoji", async () => {
    expect(await shownFor("we won. ask dr. weber! ok")).toEqual(["We won.", "Ask dr. weber!", "Ok."]);
    expect(await shownFor("We won. 🎉 The party is on Friday.")).toEqual(["We won.", "The party is on Friday."]);
    expect(await shownFor("Thanks 🎉 See you")).toEqual(["Thanks.", "See you."]);
  });

  it("splits a script without spaces, and gives its translation spaces if that needs them", async () => {
    const traits = { pair: "zh-en", known: /^/ };
    expect(await scripted(() => "Yes.", traits).textOf("你好。我很好！你呢？")).toBe("Yes. Yes. Yes.");
    expect(await scripted(() => "はい。", traits).textOf("你好。我很好！")).toBe("はい。はい。");
  });

  it("finds every sentence of a long line", async () => {
    expect(new Set(await shownFor("Mr. Li is here now. ".repeat(300)))).toEqual(new Set(["Mr. Li is here now."]));
  });

  it.each([
    "",
    "   ",
    "-",
    "...",
    "17",
    "!".repeat(50),
    "3.14 + 2 = 5.14",
    "🎉",
    "{name}: %s",
    "水",
    "\ufffc",
    "\ud800",
  ])("returns %j as it is, without asking the model", async (text) => {
    const model = scripted(() => "Invented.");
    expect([await model.textOf(text), model.shown]).toEqual([text, []]);
  });
});

describe("what must come through", () => {
  it.each([
    ...[
      "{name}",
      "{{user.name}}",
      "{{ a | b }}",
      "{}",
      "$" + "{x}",
      "$USER",
      "%s",
      "%1$s",
      "%.2f",
      "%@",
      "%{name}",
      "%(n)d",
    ],
    ...["%dpx", "https://example.org/a_(b)?c=1#d", "https://example.org/{id}/水", "www.example.de", "example.org/a"],
    ...[
      "jürgen+x@mail.example.de",
      "@ben",
      "#news",
      "user_name",
      "`get it`",
      "550e8400-e29b-41d4",
      "1234567890".repeat(4),
    ],
    ...["👨‍👩‍👧", "🏴󠁧󠁢󠁥󠁮󠁧󠁿", "🇩🇪", "1️⃣", "₫", "水", "Dvořák", "Dvor\u030cák", "<b>", "&nbsp;", "\ufffc", ":smile:"],
  ])("keeps %s from the model, and puts it back", async (kept) => {
    const model = scripted(reverse);
    expect(await model.textOf(`Tom ${kept} sees them.`)).toMatch(/^them sees .*Tom.*\.$|^\S+ them sees Tom\.$/);
    expect((await model.textOf(`Tom ${kept} sees them.`)).split(kept)).toHaveLength(2);
    expect(model.shown[0]).toMatch(/^Tom (Mary |100 )?sees them\.$/);
  });

  it("leaves ordinary signs to the model", async () => {
    const text = "It is 100% sure, 50%ig, and/or $5 (a < b) at 10:30, e.g. in C# or AT&T.";
    expect(await shownFor(text)).toEqual([text]);
  });

  it("keeps a word of another script that the vocabulary could spell", async () => {
    expect(await scripted(() => "Es ist Tom.", { known: /^/ }).textOf("It is 水.")).toBe("Es ist 水.");
  });

  it("lets the model move placeholders, unless they are filled by position", async () => {
    const model = scripted(reverse);
    expect(await model.textOf("Hi {{user.name}} and %1$s sent {count} files to https://example.org/a?b=1")).toBe(
      "https://example.org/a?b=1 to files {count} sent %1$s and {{user.name}} Hi",
    );
    const result = await model.translate("Then %s sent %d files.");
    expect([result.text.match(/%./g), kindsOf(result)]).toEqual([["%s", "%d"], ["split"]]);
  });

  it("tries other stand-ins until one comes through", async () => {
    const model = scripted((text) => text.replace(/Tom|Mary/, "Том").replace("Call", "Позови"), { pair: "en-ru" });
    expect(await model.translate("Call {name} now.")).toMatchObject({ text: "Позови {name} now.", warnings: [] });
  });

  it("puts a lost placeholder between its neighbours, and says so", async () => {
    const result = await scripted(() => "We gave a book.").translate("We gave {name} a book.");
    expect([result.text, kindsOf(result)]).toEqual(["We gave {name} a book.", ["placed"]]);
  });

  it("keeps a genitive only where it does no harm", async () => {
    const model = scripted(() => "Toms Hund.");
    const texts = ["{name}", "$name", "a@example.org"].map((kept) => model.textOf(`The dog of ${kept}.`));
    expect(await Promise.all(texts)).toEqual(["{name}s Hund.", "$name Hund.", "a@example.org Hund."]);
  });

  it("keeps symbols at the word that they touch", async () => {
    expect(await scripted(reverse).textOf("Tom likes Acme™ tea a lot.")).toBe("lot a tea Acme™ likes Tom.");
    expect(await scripted((text) => `₫ ${text}`).textOf("It is in ₫ and <b>new</b>.")).toBe(
      "It is in ₫ and <b>new</b>.",
    );
  });

  it("shows the model the typography that it knows", async () => {
    expect(await shownFor("I don’t say “yes”, Ju\u0308r\u00adgen, so\u2009… no.")).toEqual([
      `I don't say "yes", Jürgen, so ... no.`,
    ]);
  });

  it("names what it copied for want of a way to translate it", async () => {
    const text = "Yes.\nПривет, мой друг\n{n, plural, one {# file} other # files}}";
    const { warnings, ...result } = await scripted(copy).translate(text);
    expect([result.text, warnings]).toMatchObject([text, [2, 3].map((line) => ({ kind: "untranslated", line }))]);
    expect(await scripted(() => "...").translate("Yes.")).toMatchObject({
      text: "Yes.",
      warnings: [{ kind: "untranslated" }],
    });
  });
});

describe("terms", () => {
  const terms = {
    doNotTranslate: ["Apple", "C++", "New York"],
    glossary: JSON.parse('{"cart": "Korb", "shopping cart": "Warenkorb", "York": "Jork", "__proto__": "Urbild"}'),
  };

  it.each([
    ["The Apple apple, Applet and C++ here.", "Thé Apple applé, Applét and C++ héré."],
    ["See the cart, the shopping\u00a0cart and cartels.", "Séé thé Korb, thé Warenkorb and cartéls."],
    ["Cart here, CART there.", "Korb héré, Korb théré."],
    ["See New York, York and __proto__, constructor.", "Séé New York, Jork and Urbild, constructor."],
    ["See https://example.org/cart and {cart}.", "Séé https://example.org/cart and {cart}."],
    ["cart", "Korb"],
  ])("turns %s into %s", async (text, expected) => {
    expect(await scripted(marking).textOf(text, terms)).toBe(expected);
  });

  it("takes the model's own sentence if that holds the term", async () => {
    const model = scripted(() => "Der Korb ist voll.");
    expect([await model.textOf("The cart is full.", terms), model.shown]).toEqual([
      "Der Korb ist voll.",
      ["The cart is full."],
    ]);
  });

  it("puts an ordinary word's translation in place of the model's own", async () => {
    const model = scripted(reverse);
    expect([await model.textOf("The cart is full.", terms), model.shown]).toEqual([
      "full is Korb The.",
      ["The cart is full."],
    ]);
  });

  it("finds terms in a script without spaces", async () => {
    const model = scripted((text) => text.replace("我爱", "I love ").replace("。", "."), { pair: "zh-en", known: /^/ });
    expect(await model.textOf("我爱北京。", { glossary: { 北京: "Peking" } })).toBe("I love Peking.");
  });
});

describe("style", () => {
  it("reads capitals as ordinary text, and answers in capitals", async () => {
    const model = scripted(marking);
    expect(await model.textOf("WHERE IS TOM? I DON'T SEE {name} HERE.")).toBe("WHÉRÉ IS TOM? I DON'T SÉÉ {name} HÉRÉ.");
    expect(model.shown).toEqual(["Where is Tom?", "I don't see Tom here."]);
    expect(await shownFor("The EU and NATO. OK.")).toEqual(["The EU and NATO.", "OK."]);
  });

  it.each([
    ["Man bites dog", "Man bites dog."],
    ["dear friend,", "Dear friend."],
    [`Stop${"!".repeat(50)}`, "Stop!"],
    ["What?!?", "What?"],
    ["(See below.)", "See below."],
  ])("shows %s as %s, and keeps its form", async (text, shown) => {
    const model = scripted(copy);
    expect([await model.textOf(text), model.shown[0]]).toEqual([text, shown]);
  });
});

describe("a model that loses its way", () => {
  it.each([
    ["Look here.", `Sieh ${"mal ".repeat(9)}her.`, "Sieh mal her.", ["loop"]],
    ["Look here.", `Sieh ${"doch mal her, ".repeat(99)}`, "Sieh doch mal her,", ["loop", "cut"]],
    ["Look!", `Sieh${"!".repeat(99)}`, "Sieh!", ["loop", "cut"]],
    ["No, no, no.", "Nein, nein, nein.", "Nein, nein, nein.", []],
    ["Go go go go go go.", "Los los los los los los.", "Los los los los los los.", []],
    ["It is a million.", "Es ist 1000000.", "Es ist 1000000.", ["digits"]],
  ])("has %s checked for loops", async (text, output, expected, kinds) => {
    const result = await scripted(() => output).translate(text);
    expect([result.text, kindsOf(result)]).toEqual([expected, kinds]);
  });

  it.each(["\n", "\r\n", "\r"])("warns of the length cap, on the right line after %j", async (end) => {
    const { warnings } = await scripted(copy).translate(`Go.${end}${end}We all go home now.`, { maxLength: 5 });
    expect(warnings).toMatchObject([{ kind: "cut", line: 3 }]);
  });

  it("is given a sentence in parts if it drops a clause, but not if it is terse", async () => {
    const text = "We came home late in the night from the town, and then we ate all the bread that was left.";
    const respelt = (source: string) => source.replaceAll("e", "i");
    const dropping = await scripted((source) => respelt(source).replace(/,.*/, ".")).translate(text);
    expect([dropping.text, kindsOf(dropping)]).toEqual([respelt(text), ["split"]]);
    const terse = await scripted((source) => respelt(source).replace(/\S+ (\S+)/g, "$1")).translate(text);
    expect(terse.warnings).toEqual([]);
  });
});

describe("long input", () => {
  const letters = (i: number) => i.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit]);

  it.each([512, 12])("drops none of 5,000 words without a stop, with %i positions", async (maxPositions) => {
    const text = `One.\n${Array.from({ length: 5000 }, (_, i) => `w${letters(i)}`).join(" ")}\nThree.`;
    const result = await scripted((words) => words.replace(/\bw/g, "v"), { maxPositions }).translate(text);
    expect(result.text.replace(/\bv/g, "w")).toBe(text);
    expect(result.warnings).toMatchObject([{ kind: "split", line: 2 }]);
  });

  it("cuts between clauses rather than words, and between words in a script without spaces", async () => {
    expect(await shownFor("We came home, and then we ate it all up.", { maxPositions: 12 })).toEqual([
      "We came home.",
      "And then we ate it all up.",
    ]);
    const shown = await shownFor("我们喜欢北京的天气", { pair: "zh-en", known: /^/, maxPositions: 9 });
    expect(shown).toEqual(["我们喜欢。", "北京的天气。"]);
  });

  it.each(["x", "я", "水", "a.", "{", "a@", "%1", "🎉", "e\u0301"])(
    "copies and names a megabyte of %s",
    async (unit) => {
      const model = scripted(copy, { known: /^/ });
      const text = `One.\n${unit.repeat(2 ** 20 / unit.length)}\nThree.`;
      const result = await model.translate(text);
      expect([result.text === text, model.shown]).toEqual([true, ["One.", "Three."]]);
      expect(result.warnings).toMatchObject([{ kind: "untranslated", line: 2 }]);
    },
  );

  it("takes any number of placeholders in a sentence", async () => {
    const text = Array.from({ length: 300 }, (_, i) => `see {x${i}}`).join(" ");
    expect(await scripted(marking).textOf(text)).toBe(marking(text));
  });
});

describe("target languages", () => {
  const traits = { pair: "en-roa", tags: [">>fra<<", ">>spa<<", ">>cmn_Hans<<"] };

  it.each([
    ["", "fra", ">>fra<<"],
    ["", "es", ">>spa<<"],
    ["", "zh", ">>cmn_Hans<<"],
    [">>spa<< ", undefined, ">>spa<<"],
    [">>spa<< ", ">>fra<<", ">>spa<<"],
  ])("starts every sentence of a text after %j, with the target %s, with %s", async (start, target, tag) => {
    const model = scripted((text) => text.replace(/^\S+ /, ""), traits);
    expect(await model.textOf(`${start}One. <b>Two</b> now.`, { target, format: "html" })).toBe("One. <b>Two</b> now.");
    expect(model.shown).toEqual([`${tag} One.`, `${tag} Two now.`]);
  });

  it.each([
    ["One.", undefined, traits, /no target language.*fra, spa/],
    [">>deu<< One.", undefined, traits, /starts with >>deu<<.*fra, spa/],
    ["One.", "de", traits, /cannot translate into "de".*fra, spa/],
    ["One.", "fr", {}, /cannot translate into "fr". Give de/],
  ])("refuses %s with the target %s", async (text, target, modelTraits, message) => {
    expect(await refusal(scripted(copy, modelTraits).translate(text, { target }))).toMatch(message);
  });

  it("accepts the model's own language under another code", async () => {
    expect(await scripted(copy).textOf("One.", { target: "deu" })).toBe("One.");
  });
});

describe("a model that reads a prefix", () => {
  const prefix = "translate English to German: ";
  const prefixes = [
    { source: "en", target: "de", text: prefix },
    { source: "en", target: "fr", text: "translate English to French: " },
  ];
  const traits = { pair: "", steering: { by: "prefix", prefixes } };

  it.each([
    [{ target: "de" }, [`${prefix}One.`, `${prefix}Two.`]],
    [{ target: "de", split: false }, [`${prefix}One. Two.`]],
    [{ split: false }, ["One. Two."]],
  ])("with %j is shown %j", async (options, shown) => {
    expect(await shownFor("One. Two.", traits, options)).toEqual(shown);
  });

  it("shows no prefix in its attention", async () => {
    const { attention } = await scripted(() => "ja", traits).translate("yes", { target: "de", attention: true });
    const [{ source, target, cross }] = attention;
    expect(source).toEqual(["▁yes", ".", "</s>"]);
    expect(cross[0][0]).toHaveLength(3 * target.length);
  });

  it("loses no words that it takes for an instruction", async () => {
    const model = scripted((text) => text.replace(prefix, "").replace(/^summarize: /, ""), traits);
    const result = await model.translate("summarize: the cat sat.", { target: "de" });
    expect([result.text, kindsOf(result)]).toEqual(["summarize: the cat sat.", []]);
  });

  it("is not asked for a translation of nothing, and needs a target", async () => {
    expect(await shownFor("", traits, { target: "de", split: false })).toEqual([]);
    expect(await refusal(scripted(copy, traits).translate("One."))).toMatch(/--target: de, fr/);
  });

  it.each([
    ["Hi.", `${prefix}Hallo.`, "Hallo."],
    ["Hi.", "Vom Englischen ins Deutsche: Hallo.", "Hallo."],
    ["Note: hi.", "Hinweis: Hallo.", "Hinweis: Hallo."],
    ["In German: hi.", "Auf Deutsch: Hallo.", "Auf Deutsch: Hallo."],
  ])("for %j, may write %j, which becomes %j", async (source, output, text) => {
    const model = scripted(() => output, traits);
    for (const split of [true, false]) expect(await model.textOf(source, { target: "de", split })).toBe(text);
  });
});

it("gives alternatives that change one sentence, and the same best translation", async () => {
  const model = scripted((text) => [text, "Lost.", `So ${text}`]);
  const result = await model.translate("Go. See {x}.", { alternatives: 5 });
  const { text, score, confidence, warnings } = await model.translate("Go. See {x}.");
  expect(result).toMatchObject({ text, score, confidence, warnings });
  expect(result.alternatives).toMatchObject([
    { text: "Lost. See {x}.", score: -3 },
    { text: "So Go. See {x}.", score: -4 },
    { text: "Go. So See {x}.", score: -4 },
  ]);
});

it("does nothing to a text that it may not split, and refuses to be asked to", async () => {
  const model = scripted((text) => `${text} {x}`);
  expect(await model.textOf("ONE. two", { split: false })).toBe("ONE. two {x}");
  expect(await refusal(model.translate("One.", { split: false, format: "html" }))).toContain("Without splitting");
});

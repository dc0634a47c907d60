import fc from "fast-check";
import { parse } from "parse5";
import { expect, it } from "vitest";
import { refusal } from "../../../test/support/runs.ts";
import { copy, reverse, scripted } from "../../../test/support/scripted.ts";

const html = { format: "html" } as const;
const shouting = (text: string) => text.replaceAll("hello", "HALLO").replaceAll("Hello", "HALLO");

it("translates whole sentences across tags, void tags and line wraps", async () => {
  const model = scripted(copy);
  await model.translate(
    "<p>We <b>saw <i>the</i>\n   old</b><br>do<wbr>g <img src=a> <!-- c -->&amp; cat. It <a>ran</a>.",
    html,
  );
  expect(model.shown).toEqual(["We saw the old dog & cat.", "It ran."]);
});

it.each([
  ["We <b>saw <i>the</i> old</b> dog.", "dog <b>old <i>the</i> saw</b> We."],
  ["<a href='x'>We</a> saw <B>dogs</B>.", "<B>dogs</B> saw <a href='x'>We</a>."],
  ["<b>We saw dogs.</b> <i>They ran.</i>", "<b>dogs saw We.</b> <i>ran They.</i>"],
  ["We type <code>a &lt; b</code> <em>here {x}</em>.", "<em>{x} here</em> <code>a &lt; b</code> type We."],
  ["We saw dogs<sup>1</sup> there.", "there dogs<sup>1</sup> saw We."],
  ["<a>Our home</a> | <a>Our work</a>", "<a>home Our</a> | <a>work Our</a>"],
  ["Main street<br>Old town", "street Main<br>town Old"],
])("moves the tags of %s with their words", async (source, expected) => {
  expect(await scripted(reverse).textOf(source, html)).toBe(expected);
});

it("changes nothing in a document but its sentences", async () => {
  const page = (word: string) =>
    `\ufeff<!DOCTYPE html>\r\n<HTML><head><title>${word} &amp; you</title><style>p > a { x: "Hello" }</style>
    <script>if (a<b) f("<p>Hello</p>")</script></head><body class='a'  hidden><!-- Hello -->
    <h1 title="${word}" id="Hello">  ${word}&#33;?&#33;</h1>&copy;&nbsp;2020 <pre>\nHello  <b>Hello</b></pre><textarea>Hello</textarea>
    <div translate=no>Hello<p>Hello <span translate=yes>${word}</span></div><p class="x notranslate">Hello<p>${word}
    <table>${word}<tr><td>${word}<td><code>Hello</code></table></span><svg><text>Hello</text></svg>
    <template><p>${word}</template><select><option>${word}<option>${word}</select><noscript>${word}</noscript>`;
  expect(await scripted(shouting).textOf(page("Hello"), html)).toBe(page("HALLO").replace("&#33;?&#33;", "!?!"));
});

it("reads fragments of a table, and a body that is not to be translated", async () => {
  const model = scripted(shouting);
  expect(await model.textOf("<td>Hello</td><td translate=no>Hello", html)).toBe("<td>HALLO</td><td translate=no>Hello");
  expect(await model.textOf("<body translate=no>Hello", html)).toBe("<body translate=no>Hello");
});

it("never turns text into markup", async () => {
  const escaped = "We say &lt;script&gt;, a &lt; b &amp;amp; https://example.org/?a=1&amp;b=2 here.";
  expect(await scripted(copy).textOf(escaped, html)).toBe(escaped);
  expect(await scripted(() => "a <img src=x onerror=y & b").textOf("Hello.", html)).toBe(
    "a &lt;img src=x onerror=y &amp; b",
  );
  expect(await scripted(copy).textOf("<été", { ...html, glossary: { été: "b>" } })).toBe("&lt;b&gt;");
});

it("leaves no element without words, however few the model writes", async () => {
  const { text, warnings } = await scripted(() => "Ja").translate("<b>One</b> or <i>two</i> or <u>three</u>", html);
  expect(text).toMatch(/<b>Ja.*<i>Ja.*<u>Ja/i);
  expect(warnings).toMatchObject([{ kind: "split" }]);
});

it("names the source's line in a warning", async () => {
  const { warnings } = await scripted(shouting).translate("<p\n>Go\non.<!--\n-->\n<p>We all go home now.", {
    ...html,
    maxLength: 5,
  });
  expect(warnings).toMatchObject([{ kind: "cut", line: 5 }]);
});

it("keeps the tags of any soup, with any model", async () => {
  const unit = fc.constantFrom(
    ...[
      "We go",
      " it",
      ". ",
      " ",
      "\r\n",
      "&amp;",
      "&lt",
      "&",
      "<",
      "</",
      ">",
      "\0",
      "🎉",
      "&#x1F389;",
      "&#xfffc;",
      "{x}",
    ],
    ...["b", "i", "a", "p", "code", "table", "td", "svg", "title", "script"].flatMap((name) => [
      `<${name}>`,
      `</${name}>`,
    ]),
    ...["<br>", "<!--", "-->", "<a translate=no>", "<body>"],
  );
  const namesIn = (node) => [node.tagName ?? [], ...(node.childNodes ?? []).map(namesIn)].flat();
  const kinds = (source: string) => [...new Set(namesIn(parse(source)))].sort();
  const tags = (source: string) =>
    source
      .replaceAll("&lt;", "<")
      .match(/<\/?[a-z]+( translate=no)?>/g)
      ?.sort();
  const models = [scripted(reverse), scripted(() => "b <u x", { attention: "random" })];
  const property = fc.asyncProperty(fc.string({ unit, maxLength: 25, size: "max" }), async (source) => {
    for (const model of models) {
      const translation = await model.textOf(source, html);
      expect(tags(translation.replaceAll("&gt;", ">"))).toEqual(tags(source));
      expect(kinds(translation)).toEqual(kinds(source));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.MIXES ?? 300) });
});

it.each([
  ["<div>".repeat(100_000), /nested more than 256/],
  ["<br>".repeat(200_001), /more than 200,000 elements/],
  ["x".repeat(8_000_001), /more than 8,000,000 characters/],
])("refuses HTML past its limits (%#)", async (source, message) => {
  expect(await refusal(scripted(copy).translate(source, html))).toMatch(message);
});

it("reads past the self-closed title and script of XHTML", async () => {
  const page = (word: string) =>
    `<?xml version="1.0"?><html><head><title/><script src="a.js" /></head><body><p>${word}</p></body></html>`;
  expect(await scripted(shouting).textOf(page("Hello"), html)).toBe(page("HALLO"));
});

import { describe, expect, it } from "vitest";
import { passagesIn } from "../../../test/support/document-suite.ts";
import { bytesOf, textOf } from "../../../test/support/format-suite.ts";
import { reverse, scripted } from "../../../test/support/scripted.ts";
import { translateFile } from "../translate-file.ts";
import { html } from "./html.ts";

it.each([
  ['Press <i class="material-icons">search</i> now.', ["Press (name) now."]],
  ['<i class="fa fa-pen"></i> Press the <i class="fa fa-pen"></i> key.', ["(symbol) Press the (name) key."]],
  ["Click <img src=a> to begin <img src=b>", ["Click (name) to begin (symbol)"]],
  ["On the 3<sup>rd</sup> day", ["On the 3rd day"]],
  ['<mat-icon>home</mat-icon><span class="material-symbols-outlined">menu</span>', []],
  ['She said <span lang="fr">bonne nuit</span> to us.', ["She said (name) to us."]],
  ['<html lang="en"><p lang="fr">Bonne <b lang="en-GB">night</b></p>', ["[night]"]],
  ["Water is H<sub>2</sub>O.", ["Water is (name)."]],
  ["The room has 20 m<sup>2</sup> and a window.", ["The room has 20 (name) and a window."]],
  ["We saw dogs<sup>2</sup> there.", ["We saw dogs(symbol) there."]],
  ['We saw dogs<a role="doc-noteref" href="#a">a</a> there.', ["We saw dogs(symbol) there."]],
  ["<span>Dog</span><span>Cat</span><span>House</span>", ["[Dog]", "[Cat]", "[House]"]],
  ["<span>The dog</span> <span>ran home.</span>", ["[The dog] [ran home.]"]],
  ['magni<span class="pagenum" title="Page 3">[Pg 3]</span>ficent', ["magni(unseen)ficent"]],
  ['We <span><a id="a"></a></span>go', ["We (unseen)go"]],
  ["Click <button>Save</button> to go on.", ["Click [Save] to go on."]],
  ["Your name <button>Edit</button> <button>Delete</button>", ["Your name", "Edit", "Delete"]],
  ["Tick <label for=a>this box</label> to go on.", ["Tick [this box] to go on."]],
  ["I accept <label for=a>the terms</label>", ["I accept [the terms]"]],
  ["Size <label>Small</label> <label>Large</label>", ["Size", "Small", "Large"]],
  ["Show <select><option>10<option>All</select> entries", ["Show (name) entries", "All"]],
  ["Sort by <select><option>Name</select>", ["Sort by", "Name"]],
  ['We saw <span translate="no">The <u>cat</u></span> there.', ["We saw (name) there."]],
  ["<td>XL.<td>(ii)<td>Civil", ["Civil"]],
  ['<input type=submit value=Send><input value=Ann><meta name=description content="Our shop">', ["Send", "Our shop"]],
  ['<img alt="A dog" translate=no><link title=Dark><code title="A call">f()</code>', ["A call"]],
])("reads %s", (page, expected) => {
  expect(passagesIn(html, bytesOf(page))).toEqual(expected);
});

type Model = ReturnType<typeof scripted>;

describe.each([
  ["a string", (model: Model, page: string, target = "de") => model.textOf(page, { format: "html", target })],
  [
    "a file",
    async (model: Model, page: string, target = "de") =>
      textOf((await translateFile(model, bytesOf(page), { format: "html", target })).bytes),
  ],
])("a page as %s", (_, translate) => {
  it.each([
    ['<i class="material-icons">search</i> We look.', '<i class="material-icons">search</i> look We.'],
    ['We say <span lang="fr">bonne nuit</span> now.', 'now <span lang="fr">bonne nuit</span> say We.'],
    ["Water is H<sub>2</sub>O.", "H<sub>2</sub>O is Water."],
    ["We press <button>Save</button> now.", "now <button>Save</button> press We."],
    [
      'We show <select title="Page size"><option>10<option value=a>Big cats</select> here.',
      'here <select title="size Page"><option>10<option value=a>cats Big</select> show We.',
    ],
    ["<span>Big dog</span><span>Old cat</span>", "<span>dog Big</span><span>cat Old</span>"],
    ['<html lang="en"><body lang=en-US><p lang="fr">Le chat', '<html lang="de"><body lang="de"><p lang="fr">Le chat'],
    [
      `We <a title='Our home' href="Our home">go <img alt="A dog"></a>.<p><input placeholder="Your name">`,
      /title='home Our' href="Our home">.*alt="dog A".*placeholder="name Your"/,
    ],
    ['<p><span class="big">T</span>he dog ran.</p>', '<p><span class="big">r</span>an dog The.</p>'],
    ['<p><span class="dropcap">A</span> dog ran.</p>', '<p><span class="dropcap">r</span>an dog A.</p>'],
    ["<p><b>T</b>he <i>dog</i></p>", "<p><b></b><i>dog</i> The</p>"],
  ])("translates %s", async (page, expected) => {
    const output = await translate(scripted(reverse), page);
    expect(output).toEqual(typeof expected === "string" ? expected : expect.stringMatching(expected));
  });

  it("escapes what a model writes into an attribute", async () => {
    expect(
      await translate(
        scripted(() => `a" b='c`),
        "<img alt=Dog title='Dog'>",
      ),
    ).toBe(`<img alt="a&quot; b='c" title='a" b=&#39;c'>`);
  });

  it("escapes what a model writes into a list's choice", async () => {
    const model = scripted((text) => text.replace("Dog", "a </select b"));
    expect(await translate(model, "See <select><option>Dog</select> here")).toMatch(/<option>a &lt;\/select b</i);
  });

  it("turns the page for a language that is written from the right", async () => {
    expect(await translate(scripted(reverse, { pair: "en-he" }), "<html lang=en><p>", "he")).toBe(
      '<html dir="rtl" lang="he"><p>',
    );
  });
});

it("reads a page in the encoding that it declares, and marks its translation as UTF-8", async () => {
  const page = Buffer.from('<meta charset="windows-1252"><p>Tom gr\xfcn', "latin1");
  expect(html.splice(page, html.spans(page))).toBe(page);
  const { bytes } = await translateFile(scripted(reverse), page, { name: "a.html" });
  expect(textOf(bytes)).toBe('\ufeff<meta charset="windows-1252"><p>grün Tom');
});

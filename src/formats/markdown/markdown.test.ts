import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { structureOf, textIn, treeOf } from "../../../test/support/markdown.ts";
import { scripted } from "../../../test/support/scripted.ts";
import { Malformed } from "../format.ts";
import { markdown, mdx } from "./markdown.ts";

const bytesOf = (text) => new TextEncoder().encode(text);
const textOf = (bytes) => new TextDecoder().decode(bytes);
const spliced = (format, page, change) =>
  textOf(
    format.splice(
      bytesOf(page),
      format.spans(bytesOf(page)).map(({ key, text }) => ({ key, text: change(text, key) })),
    ),
  );

/** The page with all that is translated in capitals. */
const shouted = (format, page) =>
  spliced(format, page, (text) => text.map((part) => (typeof part === "string" ? part.toUpperCase() : part)));
/** `order` has strings, and the numbers of the first span's codes. */
const reordered = (format, page, order) =>
  spliced(format, page, (text) =>
    order.map((part) =>
      typeof part === "string" ? part : text.filter((each) => each.kind && each.kind !== "spelling")[part],
    ),
  );

async function translated(page, sentences) {
  const model = scripted((sentence) => sentences[sentence] ?? `?${sentence}`);
  const replacements = [];
  for (const span of markdown.spans(bytesOf(page)))
    replacements.push({ key: span.key, text: (await model.translate(span)).parts });
  return textOf(markdown.splice(bytesOf(page), replacements));
}

/** Each row is a page, with «» round what is to be translated. */
function checkRows(format, rows: string[]) {
  test.each(rows)("%j", (row) => {
    const expected = row.replace(/«([^»]*)»/g, (_, words) => words.toUpperCase());
    for (const lineEnd of ["\n", "\r\n"]) {
      const page = row.replace(/[«»]/g, "").replaceAll("\n", lineEnd);
      expect(shouted(format, page)).toBe(expected.replaceAll("\n", lineEnd));
    }
  });
}

const BOTH = [
  "---\ntitle: «Setup»\nslug: setup\ntags: [one]\nhero:\n  tagline: '«Be fast»'\n  actions:\n    - text: «Go»\n      link: /go\n---\n",
  '+++\ntitle = "«Setup»"\nslug = "setup"\n+++\n',
  "```js\nlet code\n```\n\n«Run» `some code` «now».",
  "> [!NOTE]\n> «Take care».",
  ':::tip\n«Take care».\n:::\n\n:::note[«Read» `this`]{icon="heart"}\n«Text»\n:::\n\n::: warning «Hot stuff»\n«Text»\n:::',
  "## «Help» {#help}",
  "«See» [«the guide»](/guide \"«A title»\") «and» ![«a cat»](cat.png '«Cat»').",
  '[![«Build status»](b.svg)](/ci) [`code`](/api "«More»")',
  '[«text»][ref]\n\n[ref]: /url "«Some title»"\n[//]: # (a comment)',
  "| «Name» | «Use» |\n| :-- | --: |\n| `a\\|b` | «one» \\| «two» |",
  "- [ ] «To do»\n- [x] «Done»\n\n1. «First»\n   > «Quoted»",
  "«A note»[^note] «here».\n\n[^note]: «Its text»\n    «goes on».",
  "«One line»  \n«Another»\\\n«and more».",
  '«Press» <kbd>Ctrl</kbd> «or» <b>«this»</b>, «not» <span translate="no">that</span>.',
  "«Let» $x_i + y$ «cost» $5 «or» $10 :tada:\n\n$$\n\\frac{a}{b} \\text{ words }\n$$",
  "«Visit» https://example.com/some_path «or write to» ann@example.com. <!-- a comment -->",
  "«Keep» snake_case, 2 * 3, [sic], AT&T, &copy; «and» \\*«stars»\\*".replace(/snake_case|sic/g, "«$&»"),
];

describe("Markdown", () =>
  checkRows(markdown, [
    ...BOTH,
    "«See» (https://example.com/{{ book.version }}/some/path) «now».",
    "«Use» <code>*.js</code> «or» <code>*.ts</code>«, and» <code>$</code> «or» <code>$</code>.",
    "(setup)=\n«See» {ref}`the setup` «and» {py:func}`run`.\n\n*[HTML]: «Hyper text»\n*[CSS]: «Style sheets»",
    "    indented code\n\n«Text» <https://example.com>",
    '<p align="center">\n  <img src="logo.png" alt="«The logo»">\n  <b>«Fast»</b> «and small»\n</p>',
    "<details>\n<summary>«More» &amp; <code>less</code></summary>\n\n«Text»\n\n</details>",
    '> <div\n>   title="«A tip»">«Some»\n> «text»</div>',
    '<script setup>\nimport a from "b"\n\nconst c = 1 < 2\n</script>\n\n<pre>\nno words\n\nhere\n</pre>\n\n«Text»',
    '<div translate="no">\n\nkept words\n\n<div>kept</div>\n\n</div>\n\n«Text»',
    '«Use» {{ page.title }} <Badge @click="go" text="«New thing»" /> «now»\n\n[[toc]]\n\n<<< @/snippet.js',
    '{{< note title="«Take care»" >}}\n«Text with» {{% param name %}} «in it».\n{{< /note >}}',
    '«See» [«this»]({{< ref "other page" >}}) «and» [«that»]({{ site.url }}/x){:target="_blank"}.',
    "{{< highlight go >}}\nfunc main() {}\n\nmore code\n{{< /highlight >}}\n\n{% raw %}\nkept words\n{% endraw %}\n\n«Text»",
    '!!! note "«Take care»"\n\n    «Indented prose».\n\n    ```\n    some code\n    ```\n\n«Term»\n:   «Its meaning»',
    'import Tabs from "@theme/Tabs";\n\n<Tabs values={[{ label: "kept words" }]}>\n  «Text»\n</Tabs>',
    '{\n  "title": "«Setup»",\n  "slug": "setup"\n}\n\n«Text»',
  ]));

describe("MDX", () =>
  checkRows(mdx, [
    ...BOTH,
    '<Tab label="«Basics»" value="a">«Hi» {name}</Tab>',
    'import A from "./a"\nexport const words = "kept here"\n\n<A title="«Some words»" b={<B title="kept words" />}>\n  «Text» {/* kept */} «here»\n</A>',
    '<TabItem label="npm">\n«Text»\n</TabItem>\n\n<CodeBlock title="a.js">\nkept words\n\nand more\n</CodeBlock>\n\n<!-- truncate -->',
    "## «Help» {/* #help */}",
    '<Tab label="Yarn">\n\n```sh\nyarn add a\n```\n\n</Tab>\n<Tab label="«Others»">\n\n```sh\nmake\n```\n\n</Tab>',
  ]));

test("a wrapped sentence is translated whole, and lines between sentences keep their prefixes", async () => {
  const page = "> - This is one\n>   long sentence.\n>   Here is another.\n";
  expect(
    await translated(page, { "This is one long sentence.": "Das ist ein Satz.", "Here is another.": "Noch einer." }),
  ).toBe("> - Das ist ein Satz.\n>   Noch einer.\n");
});

test("tabs on lines of their own, and the links of a menu, are no sentence", () => {
  expect(mdx.spans(bytesOf("<Tab>One</Tab>\n<Tab>Two</Tab>")).map(({ text }) => text)).toEqual([["One"], ["Two"]]);
  expect(markdown.spans(bytesOf("[Docs](/d) | [Blog](/b)"))).toHaveLength(2);
});

test("a line that only starts like an import is prose", () => {
  expect(markdown.spans(bytesOf("import 'data' files with care."))).toHaveLength(1);
  expect(markdown.spans(bytesOf("import a from './a.json' with { type: 'json' }"))).toEqual([]);
});

test("a picture is a word only where it stands between two", () => {
  const [{ text }] = markdown.spans(bytesOf("![](a.png) Click ![](b.png) to save ![](c.png)"));
  expect(text.flatMap((part) => part.kind ?? [])).toEqual(["symbol", "name", "symbol"]);
});

test("a link whose text was its label keeps that label", () => {
  const definitions = "\n\n[manual]: /m\n[logo]: l.png\n";
  expect(shouted(markdown, `[manual], [manual][] ![logo]${definitions}`)).toBe(
    `[MANUAL][manual], [MANUAL][manual] ![LOGO][logo]${definitions}`,
  );
});

describe("links to a heading still land", () => {
  test.each([
    ["## First steps\n\n[go](#first-steps)", '## <a id="first-steps"></a>X\n\n[X](#first-steps)'],
    ["# Title\n## Use `a.b`\n## Use `a.b`", '# X\n## <a id="use-ab"></a>X`a.b`\n## <a id="use-ab-1"></a>X`a.b`'],
    ["Title\n===\n\n[go](#title)", '<a id="title"></a>X\n===\n\n[X](#title)'],
    ["## Node.js\n\n[go](#node-js)", '## <a id="node-js"></a><a id="nodejs"></a>X\n\n[X](#node-js)'],
    ["## One {#a}\n## Two", "## X {#a}\n## X {#two}"],
  ])("%j", (page, expected) => {
    expect(spliced(markdown, page, (text) => text.map((part) => (typeof part === "string" ? "X" : part)))).toBe(
      expected,
    );
  });
});

test.each(["No", "Achtung: leer", "# eins", "12", 'l\'eau "x"', "a\nb", "[a], b", "---"])(
  "front matter holds %j as a string",
  (value) => {
    const page =
      "---\ntitle: Setup\nlabel: 'Setup'\nhero: { text: Setup }\ndescription: >-\n  Set\n  up\nslug: setup\n---\n";
    const fields = parse(spliced(markdown, page, () => [value]).slice(4, -4), { version: "1.1" });
    expect(fields).toEqual({ title: value, label: value, hero: { text: value }, description: value, slug: "setup" });
  },
);

test.each([
  ["a _b_ c", ["Haupt", 0, "wort", 1, "e"], "Haupt*wort*e"],
  ["a **b** c", ["x", 0, " y ", 1, "z"], "x **y** z"],
  ["a **b** c", ["これ", 0, "「語」", 1, "は"], "こ&#12428;**「語」**&#12399;"],
  ["*a* and *b*", [0, "x", 1, 2, "y", 3], "<em>x</em><em>y</em>"],
  ["a **b** c", ["x ", 0, 1, "y"], "x y"],
  ["a [b](u)", ["Los!", 0, "x", 1], "Los\\![x](u)"],
  ["a[^1]\n\n[^1]: 2", [0, ": x"], "[^1]\\: x\n\n[^1]: 2"],
  ["`a` or `b`", ["x ", 0, 1], "x `a` `b`"],
  ["a\\\nb", ["x", 0], "x<br />"],
])("markup that has moved still parses: %j as %j", (page, order, expected) => {
  expect(reordered(markdown, page, order)).toBe(expected);
});

test("a person's page is written back as it is, with codes that its source lacks", () => {
  const source = "## Start\n\nSee ![a cat](c.png) and the [manual].\n\n> Some text\n\n[manual]: /m\n";
  const target =
    '## <a id="start"></a>1. _Los_\n\nSiehe das [Handbuch][manual], [sic] 2 * 3,\n![eine Katze](k.png) &amp; `mehr`.\n\n> Ein\n> __Text__  \n> hier\n\n[manual]: /m\n';
  expect(textOf(markdown.splice(bytesOf(source), markdown.spans(bytesOf(target))))).toBe(target);
});

test.each([
  [mdx, "Text\n\nA {b c} d", 3],
  [mdx, "Text\n\n<A>\n\nmore", 3],
  [markdown, "---\na: 1\ntitle: b: c\n---\n", 3],
  [markdown, `a\n\n${">".repeat(1000)} b`, 3],
])("a malformed page is refused with its place (%#)", (format, page, line) => {
  expect(() => format.spans(bytesOf(page))).toThrow(Malformed);
  expect(() => format.spans(bytesOf(page))).toThrow(
    expect.objectContaining({ place: expect.objectContaining({ line }) }),
  );
});

describe.each([
  ["Markdown", markdown],
  ["MDX", mdx],
])("whatever a model writes in %s", (_, format) => {
  const signs = [
    ..."*_`[]()<>{}|~$#\\&!-+=:\"' \n",
    "1. ",
    "a",
    "wort",
    "import ",
    "&amp;",
    "---",
    "<b>",
    "字",
    "    ",
  ];
  const words = fc.array(fc.constantFrom(...signs), { maxLength: 6 }).map((parts) => parts.join(""));
  const squeezed = (text) => text.replace(/\s/g, "");

  test("is text", () => {
    const pages = [
      "Text",
      "# Text",
      "> - Text",
      "| Text | 1 |\n|-|-|",
      "Text\n===",
      "[Text](u)",
      "**Text**",
      "1[^1]\n\n[^1]: Text",
    ];
    const property = fc.property(fc.constantFrom(...pages), words, words, (page, before, after) => {
      const written = `${before}x${after}`;
      const output = spliced(format, page, (text) => text.map((part) => (typeof part === "string" ? written : part)));
      const [old, tree] = [page, output].map((each) => treeOf(each, format === mdx));
      expect(structureOf(tree)).toEqual(structureOf(old));
      expect(squeezed(textIn(tree))).toBe(squeezed(textIn(old).replace("Text", () => written)));
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test("round and in the elements of a sentence leaves them as they were", () => {
    const page = '> a _b_ c **d [e](u "Some title") f** g `h` i ![j](v) k <b title="Some words">l</b> m\\\n> n ~~o~~ p';
    const property = fc.property(fc.infiniteStream(words), (stream) => {
      const next = () => stream.next().value;
      const output = spliced(format, page, (text) =>
        text.map((part) => (typeof part === "string" ? `${next()}x${next()}` : part)),
      );
      expect(structureOf(treeOf(output, format === mdx))).toEqual(structureOf(treeOf(page, format === mdx)));
    });
    fc.assert(property, { seed: 1, numRuns: 30 });
  });
});

test("any page is read, and keeps its bytes with its own text", () => {
  const bits = [
    ..."*_`[]()<>|$#\\!:\t",
    "\n",
    "\n\n",
    "> ",
    "- ",
    " ",
    "word",
    "Word",
    "{{< a >}}",
    "{{< /a >}}",
    "{{ a }}",
    ":::tip ",
    "!!! note\n    ",
    "<b>",
    "</b>",
    "<code>",
    "</code>",
    "<div>",
    '](u "T t")',
    "{#a}",
    "$$",
    "&amp;",
    "\r\n",
  ];
  const property = fc.property(fc.array(fc.constantFrom(...bits), { maxLength: 25, size: "max" }), (parts) => {
    const page = parts.join("");
    expect(spliced(markdown, page, (text) => text)).toBe(page);
    const markup = (text) => text.replace(/<a id="[^"]*"><\/a>| \{#[^}]*\}|\s/g, "").toLowerCase();
    expect(markup(shouted(markdown, page))).toBe(markup(page));
  });
  fc.assert(property, { seed: 1, numRuns: Number(process.env.DRAGOMAN_RUNS ?? 300) });
});

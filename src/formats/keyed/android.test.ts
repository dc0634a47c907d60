import { expect, test } from "vitest";
import { bytesOf, shouted, shown, spliced, testFormat } from "../../../test/support/format-suite.ts";
import type { RichText } from "../../text/rich.ts";
import { android } from "./android.ts";

const resources = (body: string) => `<resources>${body}</resources>`;
const changed = (content: string, change: (text: RichText) => RichText | string) =>
  spliced(android, resources(`<string name="a">${content}</string>`), change, "fr").slice(28, -21);
const reversed = (text: RichText) => text.toReversed();

testFormat(android, {
  file: `<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <!-- A note -->
    <string name="a">Don\\'t <b>go</b>&#8230;</string>
    <string name="b">"  Two  spaces"</string>
    <string name="c"><![CDATA[Read <a href="%1$s">this</a>]]></string>
    <string name="d">Hi <xliff:g id="who">%s</xliff:g>,
        you</string>
    <string name="e"/>
    <string-array name="f"><item>Red</item><item>@string/a</item></string-array>
    <plurals name="g">
        <item quantity="one">%d file</item>
        <item quantity="other">%d files</item>
    </plurals>
</resources>
`,
  malformed: [
    ['<resources>\n<string name="a">R&D</string></resources>', 2, 19],
    ["\n<manifest/>", 2, 1],
  ],
});

test.each([
  [String.raw`Don\'t \"go\"\n\u2026 \@ \\`, 'Don\'t "go"\n… @ \\'],
  ['\n   Two\n   lines "  it\'s"  ', "Two lines   it's"],
  ["%d%% done", "%d% done"],
  ["100% sure", "100% sure"],
])("%s reads as %j", (content, expected) => {
  expect(shown(android.spans(bytesOf(resources(`<string name="a">${content}</string>`)))[0].text)).toBe(expected);
});

test("apostrophes, quotes, ampersands and a leading @ are escaped, inside tags too", () => {
  expect(changed("x", () => `@l'eau "a" & b`)).toBe(String.raw`\@l\'eau \"a\" &amp; b`);
  expect(changed("<b>x</b>", ([open, , close]) => [open, `@l'eau "a" & b`, close])).toBe(
    String.raw`<b>\@l\'eau \"a\" &amp; b</b>`,
  );
});

test("what is not translatable is omitted, and a reference stays as it is", () => {
  const file =
    '<resources>\n  <string name="a" translatable="false">id</string>\n  <string name="b">@string/title</string>\n</resources>';
  expect(spliced(android, file, shouted, "de")).toBe(
    '<resources>\n  <string name="b">@string/title</string>\n</resources>',
  );
});

test("CDATA stays CDATA and escaped HTML escaped, with the same link", () => {
  expect(changed('<![CDATA[Read <a href="%1$s">this</a>]]>', shouted)).toBe('<![CDATA[READ <a href="%1$s">THIS</a>]]>');
  expect(changed(String.raw`&lt;a href=\"x\"&gt;it&lt;/a&gt;`, shouted)).toBe(
    String.raw`&lt;a href=\"x\"&gt;IT&lt;/a&gt;`,
  );
  expect(changed('Hi <xliff:g id="n">dear %s</xliff:g>', shouted)).toBe('HI <xliff:g id="n">dear %s</xliff:g>');
});

test("swapped arguments are numbered, and a percent sign among them is doubled", () => {
  expect(changed("%s has %d", reversed)).toBe("%2$d has %1$s");
  expect(changed("%s - %s", reversed)).toBe("%2$s - %1$s");
  expect(changed("%1$s has %2$d", reversed)).toBe("%2$d has %1$s");
  expect(changed("%d percent", ([count]) => [count, " %"])).toBe("%d %%");
});

test("a plural gets the target's forms, and finds its count among other arguments", () => {
  const item = (quantity: string, text: string) => `<item quantity="${quantity}">${text}</item>`;
  const plural = (...items: string[]) => resources(`<plurals name="n">${items.join(" ")}</plurals>`);
  const file = plural(item("one", "%2$s has a cat"), item("other", "%2$s has %1$d cats"));
  const others = Object.entries({ few: 3, many: 5, other: 1.5 }).map(([form, n]) =>
    item(form, `%2$s HAS %1$d=${n} CATS`),
  );
  expect(spliced(android, file, shouted, "ru")).toBe(plural(item("one", "%2$s HAS %1$d=1 CAT"), ...others));
  const two = plural(item("one", "%1$d of %2$d page"), item("other", "%1$d of %2$d pages"));
  expect(spliced(android, two, shouted, "de")).toContain("%1$d OF %2$d=5 PAGES");
});

test("Java's %n is a line break, and no argument", () => {
  expect(changed("%s left%nnext %d", shouted)).toBe("%s LEFT%nNEXT %d");
});

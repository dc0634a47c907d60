import { describe, expect, test } from "vitest";
import { bytesOf, shouted, spliced, testFormat, textOf } from "../../../test/support/format-suite.ts";
import { reverse, scripted } from "../../../test/support/scripted.ts";
import { translateFile } from "../translate-file.ts";
import { xliff } from "./xliff.ts";

const version1 = (body: string, target = "") =>
  `<xliff version="1.2"><file source-language="en"${target && ` target-language="${target}"`}><body>${body}</body></file></xliff>`;
const version2 = (body: string, target = "") =>
  `<xliff version="2.0" srcLang="en"${target && ` trgLang="${target}"`}><file id="f">${body}</file></xliff>`;
const unit = (source: string, rest = "") => `<trans-unit id="a"><source>${source}</source>${rest}</trans-unit>`;
const draft = (text: string) => `<target state="needs-review-translation">${text}</target>`;
const translated = async (file: string, script = reverse, pair = "en-de") =>
  textOf(
    (await translateFile(scripted(script, { pair }), bytesOf(file), { format: "xliff", target: pair.slice(3) })).bytes,
  );

describe("1.2", () => {
  const body = `
  <trans-unit id="a" xml:space="preserve">
    <source>Tap <g id="1">here</g> for <x id="2"/></source>
    <target state="translated">Tippe <g id="1">hier</g> f&#252;r <x id="2"/></target>
    <note>A note</note>
  </trans-unit>
  <group xml:space="preserve"><trans-unit id="b"><source><![CDATA[R&D]]></source><target/></trans-unit>
  <trans-unit id="c"><source>More</source></trans-unit></group>
`;
  const malformed = [[version1('\n<trans-unit id="a"/>'), 2, 1] as const, ["<tmx/>", 1, 1] as const];
  testFormat(xliff, { file: version1(body, "de"), target: "de", malformed });

  test("a sentence keeps each code once, and native code as it is", async () => {
    const source = 'Tap <g id="1">here</g> for <x id="2"/>';
    expect(await translated(version1(unit(source)))).toBe(
      version1(unit(source, draft('<x id="2"/> for <g id="1">here</g> Tap')), "de"),
    );
    const [open, close] = ['<bpt id="1">&lt;a title="go on"&gt;</bpt>', '<ept id="1">&lt;/a&gt;</ept>'];
    expect(await translated(version1(unit(`See ${open}this${close} now <ph id="2">%s files</ph>`)))).toContain(
      draft(`<ph id="2">%s files</ph> now ${open}this${close} See`),
    );
  });

  test("what is not to be translated, or final, is left alone", () => {
    const body = `<group translate="no">${unit("x")}</group><trans-unit id="b" translate="no"><source>y</source></trans-unit>`;
    const file = version1(body + unit("z", '<target state="final">Z!</target>'), "de");
    expect(spliced(xliff, file, shouted, "de")).toBe(file);
  });

  test("a target follows seg-source, on a line of its own, and a tool's copy of the source is none", () => {
    const segmented = '\n  <seg-source><mrk mtype="seg" mid="1">x</mrk></seg-source>';
    expect(spliced(xliff, version1(unit("x", `${segmented}\n  <note/>`)), shouted, "de")).toBe(
      version1(unit("x", `${segmented}\n  ${draft('<mrk mtype="seg" mid="1">X</mrk>')}\n  <note/>`), "de"),
    );
    expect(
      xliff.spans(bytesOf(version1(unit("x", '<target state="new">x</target>'))), "de")[0].translation,
    ).toBeUndefined();
  });

  test("a wrapped line is one sentence, and another language's targets give way", async () => {
    expect(await translated(version1(unit("One\n    two", "<target>un deux</target>"), "fr"))).toBe(
      version1(unit("One\n    two", draft("two One")), "de"),
    );
  });

  test("where no target language is named, targets that repeat their sources are none", async () => {
    const forms = "{{ n }} big cat|{{ n }} big cats";
    expect(await translated(version1(unit(forms, `<target>${forms}</target>`)), reverse, "en-pl")).toBe(
      version1(unit(forms, draft("cat big {{ n }}|cats big {{ n }}|cats big {{ n }}")), "pl"),
    );
    const begun = unit("One two", "<target>Eins zwei</target>");
    expect(await translated(version1(begun))).toBe(version1(begun, "de"));
  });

  test("any ICU message may have a code in each of its branches", async () => {
    const source = '{n, plural, one {a <x id="1"/> cat} other {# <x id="1"/> cats}}';
    expect(await translated(version1(unit(source)), reverse, "en-ro")).toContain('few {cats <x id="1"/> #}');
  });

  test("Angular's tags follow their words, and its plurals get the target's forms", async () => {
    const [open, close] = ['<x id="START_BOLD_TEXT"/>', '<x id="CLOSE_BOLD_TEXT"/>'];
    expect(await translated(version1(unit(`A ${open}red${close} car now`)))).toContain(
      draft(`now car ${open}red${close} A`),
    );
    const count = '<x id="INTERPOLATION" equiv-text="{{ cats.length }}"/>';
    const output = await translated(
      version1(unit(`{VAR_PLURAL, plural, =1 {One cat} other {${count} cats}}`)),
      reverse,
      "en-cs",
    );
    const forms = ["few", "many", "other"].map((form) => `${form} {cats ${count}}`).join(" ");
    expect(output).toContain(draft(`{VAR_PLURAL, plural, =1 {cat One} ${forms}}`));
  });
});

describe("2.0", () => {
  const body = `
  <unit id="a" xml:space="preserve">
    <segment state="translated"><source>One <pc id="1">two</pc>.</source><target>Eins <pc id="1">zwei</pc>.</target></segment>
    <ignorable><source> </source></ignorable>
    <segment><source>Three <ph id="2"/></source></segment>
  </unit>
`;
  testFormat(xliff, { file: version2(body, "de"), target: "de" });

  test("what is not to be translated, or final, is left alone", () => {
    const off = '<group id="g" translate="no"><unit id="a"><segment><source>x</source></segment></unit></group>';
    const final = '<unit id="b"><segment state="final"><source>y</source><target>Y!</target></segment></unit>';
    expect(spliced(xliff, version2(off + final, "de"), shouted, "de")).toBe(version2(off + final, "de"));
  });

  test("codes stay well nested, and the segment is marked translated", async () => {
    const source = '<source>Tap <pc id="1">here</pc> <sc id="3"/>for<ec startRef="3"/> <ph id="2"/></source>';
    const target = '<target><ph id="2"/> <sc id="3"/>for<ec startRef="3"/> <pc id="1">here</pc> Tap</target>';
    expect(await translated(version2(`<unit id="a"><segment>${source}</segment></unit>`))).toBe(
      version2(`<unit id="a"><segment state="translated">${source}${target}</segment></unit>`, "de"),
    );
  });
});

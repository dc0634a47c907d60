import { expect, it } from "vitest";
import { changed, loudly, passagesIn, reversed, testDocument } from "../../../test/support/document-suite.ts";
import { odtOf, unzipped } from "../../../test/support/documents.ts";
import { odt } from "./odt.ts";

const STYLES = Object.entries({
  ...{ Bold: 'fo:font-weight="bold"', Edited: 'officeooo:rsid="01"' },
  ...{ Low: 'style:text-position="sub 58%"', Mono: 'style:font-name="Liberation Mono"' },
})
  .map(([name, look]) => `<style:style style:name="${name}"><style:text-properties ${look}/></style:style>`)
  .join("");
const p = (...content: string[]) => `<text:p>${content.join("")}</text:p>`;
const span = (style: string, content: string) => `<text:span text:style-name="${style}">${content}</text:span>`;
const note = (words: string) => `<text:note text:id="1"><text:note-body>${p(words)}</text:note-body></text:note>`;
const [PAGE, DELETED] = ['<text:page-number id="2">3</text:page-number>', '<text:change text:change-id="3"/>'];
const [FROM, TO] = ["start", "end"].map((side) => `<text:bookmark-${side} text:name="a" id="${side}"/>`);
const around = (xml: string) => odtOf(p(xml), STYLES);

testDocument(odt, {
  ...{ name: "odt", member: "content.xml", around, plain: (words) => words },
  pieces: [
    ...[span("Bold", "big "), span("Low", "2"), span("Bold", `a ${span("Mono", "ls")}${PAGE}`), note("Below it.")],
    ...['<text:a id="4">here</text:a>', '<text:tab id="5"/>', '<text:s text:c="2"/>', "\n  ", DELETED, FROM, TO],
  ],
});

it.each([
  [`\n We ${span("Bold", " saw\n it")}<text:s text:c="2"/>go`, "We [saw it]  go"],
  [`Drink H${span("Low", "2")}O now`, "Drink (name) now"],
  [`Type ${span("Source_20_Text", "make")} or ${span("Mono", "ls")}`, "Type (name) or (name)"],
  [`See page ${PAGE}${DELETED}<text:tab/>${FROM}now${TO}`, "See page (number)(unseen)(pause)[now]"],
])("reads %s", (content, expected) => {
  expect(passagesIn(odt, around(content))).toEqual([expected]);
});

it("translates a sentence across its spans, with bold on its word", async () => {
  const file = around(`The re${span("Edited", "d ")}${span("Bold", "car")} left.`);
  expect(unzipped(await reversed("odt", file))["content.xml"]).toContain(p(`left ${span("Bold", "car")} red The.`));
});

it("writes the spaces that XML would lose as elements", () => {
  const file = around('<text:s/>We <text:s text:c="2"/>go<text:s/>');
  expect(changed(odt, file, loudly)["content.xml"]).toContain(p("<text:s/>WE <text:s/><text:s/>GO<text:s/>"));
});

it("translates headers, notes, frames, references and the title, but not what was deleted", () => {
  const file = (hello: string) =>
    odtOf(
      `<text:tracked-changes>${p("Hello")}</text:tracked-changes><text:h>${hello}</text:h>` +
        p(
          hello,
          note(hello),
          `<draw:frame><draw:text-box>${p(hello)}</draw:text-box><svg:desc>${hello}</svg:desc></draw:frame>`,
        ) +
        p(`<text:bookmark-ref text:reference-format="text">${hello}</text:bookmark-ref>`),
      "",
      {
        "styles.xml": `<styles><style:header>${p(hello, " ", PAGE)}</style:header></styles>`,
        "meta.xml": `<meta><dc:title>${hello}</dc:title><dc:creator>Hello</dc:creator></meta>`,
        "Object 1/content.xml": `<chart>${p(hello)}</chart>`,
      },
    );
  expect(changed(odt, file("Hello"), loudly)).toEqual(unzipped(file("HELLO")));
});

it("sets the language, but not that of code", () => {
  const styles = (language: string, country: string) =>
    `<styles><style:default-style><style:text-properties fo:language="${language}" fo:country="${country}"/></style:default-style>
    <style:style><style:text-properties fo:language="zxx"/></style:style></styles>`;
  const file = odtOf(p("Hello"), "", { "styles.xml": styles("en", "US") });
  expect(changed(odt, file, loudly, "pt-BR")["styles.xml"]).toBe(styles("pt", "BR"));
});

it.each([
  ["he", "", "lr-tb", "rl-tb"],
  ["en", ' style:writing-mode="rl-tb"', "rl-tb", "lr-tb"],
])("gives pages and paragraphs the direction of %s, but leaves upright text", (target, page, before, after) => {
  const styles = (page: string, mode: string) =>
    `<styles><style:page-layout-properties${page}/><style:paragraph-properties style:writing-mode="${mode}" fo:text-align="${mode === "rl-tb" ? "right" : "left"}"/>
    <style:table-cell-properties style:writing-mode="tb-rl"/></styles>`;
  const file = odtOf(p("Hello"), "", { "styles.xml": styles(page, before) });
  expect(changed(odt, file, loudly, target)["styles.xml"]).toBe(styles(` style:writing-mode="${after}"`, after));
});

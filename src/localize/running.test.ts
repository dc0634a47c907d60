import { rmSync } from "node:fs";
import fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { project } from "../../test/support/project.ts";

const time = (second: number, mark: string) => `00:00:${`${second}`.padStart(2, "0")}${mark}000`;
const cues = (texts: readonly string[], mark: string) =>
  texts.map((text, i) => `${i + 1}\n${time(2 * i, mark)} --> ${time(2 * i + 1, mark)}\n${text}\n`).join("\n");

const WRITERS: Record<string, (texts: readonly string[]) => string> = {
  md: (texts) => `---\nslug: start\n---\n\n# The title\n\n${texts.join("\n\n")}\n\n\`\`\`sh\nnpm test\n\`\`\`\n`,
  mdx: (texts) => `import A from "a";\n\n<A>\n\n${texts.map((text) => `- ${text}`).join("\n")}\n\n</A>\n`,
  html: (texts) => `<html>\n<body>\n${texts.map((text) => `  <p>${text}</p>\n`).join("")}</body>\n</html>\n`,
  srt: (texts) => cues(texts, ","),
  vtt: (texts) => `WEBVTT\n\n${cues(texts, ".")}`,
  txt: (texts) => `${texts.join("\n")}\n`,
};
const [A, B, C, D] = ["Rain fell all night.", "We stayed at home.", "The roof held.", "Morning came."];

describe.each(Object.entries(WRITERS))("a .%s file", (ending, written) => {
  const [en, de] = [`en.${ending}`, `de.${ending}`];
  const OWN = "Wir blieben daheim.";
  async function corrected() {
    const site = project({ [en]: written([A, B, C]) }, en, `{lang}.${ending}`);
    await site.run();
    site.edit(de, B.toUpperCase(), OWN);
    return site;
  }

  test("one edited paragraph changes one, and a person's correction stays", async () => {
    const site = await corrected();
    const before = site.read(de);
    site.edit(en, C, D);
    expect((await site.run({ check: true })).ok).toBe(false);
    expect((await site.settle()).asked).toEqual([D]);
    expect(site.read(de)).toBe(before.replace(C.toUpperCase(), D.toUpperCase()));
  });

  test("paragraphs that are added, removed and moved keep a person's text in its place", async () => {
    const site = await corrected();
    await site.run();
    site.write(en, written([D, C, B]));
    expect((await site.settle()).asked).toEqual([D]);
    expect(site.read(de)).toMatch(/MORNING CAME.*THE ROOF HELD.*Wir blieben daheim/s);
    expect(site.read(de)).not.toContain("RAIN");
  });

  test("a person's paragraph stays when its source changes, until it is to be replaced", async () => {
    const site = await corrected();
    await site.run();
    site.write(en, written([A, "We stayed at school.", D]));
    expect((await site.settle()).found).toEqual([expect.stringMatching(/^outdated/)]);
    expect(site.read(de)).toMatch(/RAIN.*daheim.*MORNING/s);
    await site.settle({ outdated: "replace" });
    expect([site.read(de), site.read("dragoman.lock")]).toEqual([
      expect.stringContaining("SCHOOL"),
      expect.stringContaining(OWN),
    ]);
  });

  test("a first run takes a whole translation as a person's", async () => {
    const own = written(["Es regnete die ganze Nacht.", OWN, "Das Dach hielt."]).replace("The title", "Der Titel");
    const site = project({ [en]: written([A, B, C]), [de]: own }, en, `{lang}.${ending}`);
    expect([(await site.settle()).asked, site.read(de)]).toEqual([[], own]);
  });

  test("after any edits by both, the translation follows the source, and no person's text is lost", async () => {
    const step = fc.tuple(fc.constantFrom("add", "drop", "reword", "move", "correct", "run"), fc.nat(), fc.nat());
    const property = fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 12 }), async (steps) => {
      const texts = [A, B, C];
      const site = project({ [en]: written(texts) }, en, `{lang}.${ending}`);
      await site.run();
      const corrections = new Map<string, string>();
      for (const [n, [kind, a, b]] of steps.entries()) {
        // No two texts share a word, so none is made from the memory of another.
        const [i, word] = [a % texts.length, "abcdefghijkl"[n].repeat(3)];
        // A correction is noted first, or it would count as changed along with its source.
        if (kind === "reword" || kind === "drop") await site.run({ outdated: "replace" });
        if (kind === "add") texts.splice(i, 0, `N${word} h${word}.`);
        if (kind === "drop" && texts.length > 1) texts.splice(i, 1);
        if (kind === "reword") texts[i] = `O${word} t${word}.`;
        if (kind === "move") texts.splice(b % texts.length, 0, ...texts.splice(i, 1));
        site.write(en, written(texts));
        if (kind === "run" || kind === "correct") await site.run({ outdated: "replace" });
        if (kind === "correct" && !corrections.has(texts[i])) {
          corrections.set(texts[i], texts[i].toUpperCase().replace(/\.$/, " gut."));
          site.edit(de, texts[i].toUpperCase(), corrections.get(texts[i]) as string);
        }
      }
      await site.settle({ outdated: "replace" });
      const wanted = written(texts.map((text) => corrections.get(text) ?? text.toUpperCase()));
      expect(site.read(de).replace(' lang="de"', "")).toBe(wanted.replace("The title", "THE TITLE"));
      for (const own of corrections.values()) expect(site.read(de) + site.read("dragoman.lock")).toContain(own);
    });
    await fc.assert(property, { seed: 1, endOnFailure: true, numRuns: Number(process.env.DRAGOMAN_RUNS ?? 2) });
  });
});

const page = (en: string, de?: string) => project({ "en.md": en, ...(de && { "de.md": de }) }, "en.md", "{lang}.md");

test("a change to code or to a link reaches the translation, and what a person added stays", async () => {
  const { settle, edit, read } = page(`${A}\n\n\`\`\`\nold\n\`\`\`\n\nSee [this](/a).\n`);
  await settle();
  edit("de.md", /$/, "\nAnmerkung zur deutschen Fassung.\n");
  await settle();
  edit("en.md", "old", "new");
  edit("en.md", "/a", "/b");
  await settle();
  expect(read("de.md")).toBe(
    `${A.toUpperCase()}\n\n\`\`\`\nnew\n\`\`\`\n\nSEE [THIS](/b).\n\nAnmerkung zur deutschen Fassung.\n`,
  );
});

test("a paragraph that was changed along with its source is kept until it is accepted", async () => {
  const { run, settle, edit, read } = page(`${A}\n\n${B}\n`);
  await run();
  edit("en.md", "home", "school");
  edit("de.md", B.toUpperCase(), "Wir blieben in der Schule.");
  expect((await settle({ outdated: "replace" })).found).toEqual(["outdated 3"]);
  await run({ outdated: "accept" });
  expect([(await run({ check: true })).ok, read("de.md")]).toEqual([
    true,
    `${A.toUpperCase()}\n\nWir blieben in der Schule.\n`,
  ]);
});

test("a first run fills the gap in a person's translation", async () => {
  const de = "# Start\n\nFühre `npm test` aus.\n\nLies dann `README.md` ganz durch.\n";
  const { settle, read } = page(
    "# Begin\n\nRun `npm test` now.\n\nA long new paragraph that nobody has translated so far.\n\nThen read all of `README.md`.\n",
    de,
  );
  await settle();
  expect(read("de.md")).toBe(de.replace("Lies", "A LONG NEW PARAGRAPH THAT NOBODY HAS TRANSLATED SO FAR.\n\nLies"));
});

test("a sentence over two cues keeps a person's correction when the times change", async () => {
  const en = cues(["I never said that I", "would sell it.", C], ",");
  const { settle, edit, read } = project({ "en.srt": en }, "en.srt", "{lang}.srt");
  await settle();
  edit("de.srt", "SELL", "verkaufen");
  edit("en.srt", "00:00:03,000", "00:00:03,500");
  expect((await settle()).asked).toEqual([]);
  expect(read("de.srt")).toBe(read("en.srt").toUpperCase().replace("SELL", "verkaufen"));
});

test("a page that is gone takes its translation along, unless a person worked on it", async () => {
  const site = project({ "docs/a.md": `${A}\n`, "docs/b.md": `${B}\n` }, "docs", "{lang}/{path}");
  await site.settle();
  site.edit("de/b.md", "STAYED", "blieben");
  await site.settle();
  for (const name of ["a", "b"]) rmSync(site.path(`docs/${name}.md`));
  site.write("docs/moved.md", `${B}\n\n${A}\n`);
  expect((await site.run({ check: true })).ok).toBe(false);
  expect(await site.settle()).toMatchObject({
    asked: [],
    notices: [expect.stringMatching(/b\.md holds a person's work/)],
  });
  expect([site.has("de/a.md"), site.has("de/b.md")]).toEqual([false, true]);
  expect(site.read("de/moved.md")).toMatch(/blieben.*RAIN/s);
});

test("a document keeps a person's sentence, and the file that the person saved", async () => {
  const namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml";
  const docx = (...texts: string[]) =>
    zipSync({
      "[Content_Types].xml": strToU8(`<Types><Override PartName="/word/document.xml" ContentType="${type}"/></Types>`),
      "word/document.xml": strToU8(
        `<w:document ${namespace}><w:body>${texts.map((text) => `<w:p><w:r><w:t>${text}</w:t></w:r></w:p>`).join("")}</w:body></w:document>`,
      ),
    });
  const { settle, write, snapshot } = project({ "en.docx": docx(A, B) }, "en.docx", "{lang}.docx");
  await settle();
  write("de.docx", docx(A.toUpperCase(), "Wir blieben daheim."));
  await settle();
  const saved = snapshot()["de.docx"];
  write("en.docx", docx(C, A, B));
  expect((await settle()).asked).toEqual([C]);
  const xml = strFromU8(unzipSync(Buffer.from(snapshot()["de.docx"], "latin1"))["word/document.xml"]);
  expect(xml).toMatch(/ROOF.*RAIN.*daheim/);
  expect(Object.values(snapshot())).toContain(saved);
});

import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { generatePairs } from "../../../demo/grammar.ts";
import { run } from "../../../test/support/cli.ts";
import { fileOf, rowsOf } from "../../../test/support/corpora.ts";
import { scratchFolder } from "../../../test/support/folders.ts";
import { OWN_MODEL } from "../../../test/support/marian.ts";
import { suiteFolder } from "../../../test/support/runs.ts";
import { publishedFolder } from "../../../test/support/tiny-families.ts";
import { openModel as openInBrowser } from "../../browser/open-model.ts";
import { framed, frameOf } from "../../languages/frame.ts";
import { ModelLanguages, statedLanguages } from "../../languages/model-languages.ts";
import { lexiconBytes } from "../../shortlist/file.ts";
import { exportModel } from "../../store/export.ts";
import { listModels } from "../../store/list-models.ts";
import { openModel } from "../../store/open.ts";
import { train } from "../train.ts";
import { learnShortlist } from "./learn.ts";

const PAIRS = generatePairs(600, 1);
const SOURCES = PAIRS.map(([source]) => source);
const UNSEEN = generatePairs(700, 2).filter(([source]) => !SOURCES.includes(source));

const folder = suiteFolder();
const learned = join(folder, "learned.bin");
const common = { model: OWN_MODEL, threads: 1, device: "cpu" } as const;
let result: Awaited<ReturnType<typeof learnShortlist>>;
beforeAll(async () => {
  result = await learnShortlist({ ...common, corpus: PAIRS, out: learned, size: 100 });
});

it("learns short lists that hold the translations of new sentences", async () => {
  const { shortlist, subwords } = await openModel(OWN_MODEL, { shortlist: learned });
  let candidates = 0;
  const lacking = UNSEEN.filter(([source, target]) => {
    const ids = shortlist.candidates(framed(frameOf(subwords), subwords.source.encode(source)));
    candidates += ids.length;
    return subwords.target.encode(target).some((token) => !ids.includes(token));
  });
  expect(candidates / UNSEEN.length).toBeLessThan(110);
  expect(lacking.length).toBeLessThan(UNSEEN.length / 20);
  expect(result).toMatchObject({ heldOut: 60 });
  expect(result.candidates).toBeLessThanOrEqual(100);
});

it("leaves a sentence unlike its text to the whole vocabulary", async () => {
  const { shortlist, subwords } = await openModel(OWN_MODEL, { shortlist: learned });
  expect(shortlist.candidates(framed(frameOf(subwords), subwords.source.encode("Привет, мир")))).toBeUndefined();
});

it("learns from the model's own translations of plain text, on the command line", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "a.txt"), `${SOURCES.slice(0, 300).join(" ")}\r\n\r\n${SOURCES.slice(300).join("\r\n")}`);
  const line = `shortlist --model ${OWN_MODEL} --text a.txt --sentences 200 --size 100 --threads 1 --out s.bin --json`;
  const { stdout, stderr } = await run(cwd, line);
  expect(JSON.parse(stdout).tokenCoverage, stderr).toBeGreaterThan(0.98);
  expect(readdirSync(cwd)).toEqual(["a.txt", "s.bin"]);
});

it.each(["t5", "m2m100"] as const)(
  "keeps a shortlist of %s to the language that it was learned for",
  async (family) => {
    const prefixes = { translation_en_to_de: { prefix: "to a: " }, translation_en_to_fr: { prefix: "to e: " } };
    const model = await publishedFolder(family);
    const config = join(model, "config.json");
    if (family === "t5")
      writeFileSync(
        config,
        JSON.stringify({ ...JSON.parse(readFileSync(config, "utf8")), task_specific_params: prefixes }),
      );
    const options = { ...common, model, corpus: PAIRS.slice(0, 100), out: join(model, "shortlist.bin") };
    await expect(learnShortlist(options)).rejects.toThrow("a shortlist is for one. Name it with --target");
    await learnShortlist({ ...options, pair: "en-de" });
    for (const target of ["de", "fr"]) {
      const onNotice = vi.fn();
      const stored = await openModel(model, { target, onNotice });
      const frame = frameOf(stored.subwords, new ModelLanguages(statedLanguages(stored)).choose({ target }));
      const ids = stored.shortlist.candidates(framed(frame, stored.subwords.source.encode(SOURCES[0])), frame.forced);
      expect(ids !== undefined).toBe(target === "de");
      expect(/is for translating into German/.test(onNotice.mock.calls.join())).toBe(target === "fr");
    }
  },
);

it("writes nothing when it is stopped, or has too little to learn from", async () => {
  const [out, controller] = [scratchFolder(), new AbortController()];
  const options = { ...common, corpus: PAIRS, out: join(out, "s.bin") };
  const onProgress = ({ stage }) => stage === "comparing" && controller.abort();
  await expect(learnShortlist({ ...options, signal: controller.signal, onProgress })).rejects.toThrow(/abort/);
  await expect(learnShortlist({ ...options, corpus: PAIRS.slice(0, 5) })).rejects.toThrow("only 5 sentences");
  await expect(learnShortlist({ ...options, corpus: undefined })).rejects.toThrow("nothing to learn from");
  const corpus = fileOf("a.tsv", rowsOf(PAIRS));
  await expect(learnShortlist({ ...options, corpus, out: corpus })).rejects.toThrow("is also an input");
  const other = fileOf("a.de", "Hallo.\n");
  await expect(learnShortlist({ ...options, out: other })).rejects.toThrow("is not a shortlist, and would be lost");
  await expect(learnShortlist({ ...options, sentences: 5 })).rejects.toThrow("Name some with --text");
  expect(readdirSync(out)).toEqual([]);
});

it("is exported with its model, and found there from Node and from a browser", async () => {
  const out = join(scratchFolder(), "model");
  await exportModel({ model: OWN_MODEL, shortlist: learned, out });
  const { lexicon } = (await openModel(OWN_MODEL, { shortlist: learned })).shortlist;
  const asked = [];
  onTestFinished(() => void vi.unstubAllGlobals());
  vi.stubGlobal("fetch", async (url) => {
    const [, place, name] = new URL(url).pathname.split("/");
    asked.push(`${place}/${name}`);
    return new Response(readFileSync(join({ with: out, without: OWN_MODEL, lists: folder }[place], name)));
  });
  const [withOne, without] = ["with", "without"].map((name) => `https://example.org/${name}/`);
  for (const open of [openModel.bind(null, out), openInBrowser.bind(null, withOne)]) {
    expect((await open({ shortlist: false })).shortlist).toBeUndefined();
    expect((await open({})).shortlist.lexicon).toEqual(lexicon);
  }
  const named = await openInBrowser(without, { shortlist: "https://example.org/lists/learned.bin?v=2" });
  expect(named.shortlist.lexicon).toEqual(lexicon);
  expect((await openInBrowser(without, {})).shortlist).toBeUndefined();
  expect(asked.filter((path) => path.endsWith(".bin"))).toEqual(["with/shortlist.bin", "lists/learned.bin"]);
});

it("decides what a command may write, unless that is told not to use it", async () => {
  const cwd = scratchFolder();
  await exportModel({ model: OWN_MODEL, out: join(cwd, "model") });
  const { source } = (await openModel(OWN_MODEL)).subwords;
  const onlyCopies = { firstIds: 0, offsets: new Uint32Array(source.size + 1), targets: new Uint32Array() };
  writeFileSync(join(cwd, "model", "shortlist.bin"), lexiconBytes(onlyCopies));
  copyFileSync(learned, join(cwd, "learned.bin"));
  writeFileSync(join(cwd, "cut.bin"), readFileSync(learned).subarray(0, 999));
  const translate = (flags) => run(cwd, `translate --model model --threads 1 --no-split${flags}`, `${SOURCES[0]}\n`);
  const { stdout } = await translate(" --no-shortlist");
  expect((await translate(" --shortlist learned.bin")).stdout).toBe(stdout);
  const copied = await translate("");
  expect([copied.status, copied.stdout === stdout]).toEqual([0, false]);
  expect((await translate(" --shortlist cut.bin")).stderr).toMatch(
    /^error: \S*cut.bin is damaged: it is cut off\. Copy/,
  );
});

it("is not opened by what does not search, and so has no flag to do without a damaged one", async () => {
  const cwd = scratchFolder();
  const model = join(cwd, "model");
  await exportModel({ model: OWN_MODEL, out: model });
  writeFileSync(join(model, "shortlist.bin"), "");
  await expect(openModel(model)).rejects.toThrow("it is empty");
  expect(await run(cwd, "tokenize --model model", "Hello\n")).toMatchObject({ status: 0, stderr: "" });
  expect(await listModels({ model })).toHaveLength(1);
  await train({ corpus: PAIRS, pair: "en-de", from: model, out: join(cwd, "run"), steps: 1, threads: 1 });
});

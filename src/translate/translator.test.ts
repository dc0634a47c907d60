import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { PAIRS, refusal, suiteFolder, trainSmall } from "../../test/support/runs.ts";
import { evaluate } from "./evaluate.ts";
import { TextRefused, Translator } from "./translator.ts";

const model = suiteFolder();
const SOURCES = PAIRS.slice(0, 8).map(([source]) => source);
const [FIRST, SECOND] = SOURCES;
let translator: Translator;

beforeAll(async () => {
  await trainSmall(model, { steps: 400, dModel: 32, checkpointEvery: 400, validation: false, maxPositions: 200 });
  translator = await Translator.load(model, { threads: 1 });
}, 120_000);
afterAll(() => translator.dispose());

const textOf = async (text: string) => (await translator.translate(text)).text;
const kindsOf = ({ warnings }) => warnings.map(({ kind }) => kind);

it("translates a sentence alike alone, in a batch, and in calls that overlap", async () => {
  const batched = await translator.translate([...SOURCES, SOURCES.join(" ")]);
  expect(new Set(batched.map(({ text }) => text)).size).toBeGreaterThan(2);
  expect(await Promise.all(SOURCES.map((source) => translator.translate(source)))).toEqual(batched.slice(0, -1));
});

it("keeps line breaks, indentation and empty lines", async () => {
  expect(await textOf(`\n  ${FIRST}\r\n\n\t${SECOND} `)).toBe(
    `\n  ${await textOf(FIRST)}\r\n\n\t${await textOf(SECOND)} `,
  );
  for (const blank of ["", "  ", "\n\t\n"]) expect(await textOf(blank)).toBe(blank);
  expect(await translator.translate([])).toEqual([]);
});

it("reads a no-break space as a space", async () => {
  const { text, score } = await translator.translate(FIRST);
  expect(await translator.translate(FIRST.replaceAll(" ", "\u00a0"))).toMatchObject({ text, score });
});

it("translates an over-long line in parts, and says so", async () => {
  const half = "the dog sees the cat ".repeat(250).trim();
  const [before, long, after] = await translator.translate([FIRST, `${half} ${half}`, SECOND], { beam: 1 });
  const { text } = await translator.translate(half, { beam: 1 });
  expect(long.text).toBe(`${text} ${text}`);
  const isTooLong = ({ kind, message }) => kind === "split" && message.includes("too long");
  expect([before, long, after].map(({ warnings }) => warnings.some(isTooLong))).toEqual([false, true, false]);
});

it("refuses an over-long text that it may not split", async () => {
  const call = translator.translate([FIRST, "dog ".repeat(300)], { split: false });
  expect(await refusal(call)).toMatch(/index 1 has \d+ tokens, and the model takes 200/);
  await expect(call).rejects.toBeInstanceOf(TextRefused);
});

it("gives distinct alternatives, best first, without changing the best", async () => {
  const best = await translator.translate(FIRST, { beam: 5 });
  const result = await translator.translate(FIRST, { beam: 5, alternatives: 3 });
  const all = [result, ...result.alternatives];
  expect([result.text, result.score]).toEqual([best.text, best.score]);
  expect(new Set(all.map(({ text }) => text)).size).toBe(4);
  expect(all).toEqual(all.toSorted((a, b) => b.score - a.score));
});

it("warns of a translation that reached the length limit", async () => {
  const whole = await translator.translate(FIRST, { beam: 1, split: false });
  const cut = await translator.translate(FIRST, { beam: 1, maxLength: 2, split: false });
  expect([kindsOf(whole), kindsOf(cut)]).toEqual([[], ["cut"]]);
  expect(whole.text.startsWith(cut.text) && cut.text.length < whole.text.length).toBe(true);
});

it("stops at an abort, and works as before afterwards", async () => {
  const before = await translator.translate(FIRST);
  const controller = new AbortController();
  const options = { signal: controller.signal, onProgress: () => controller.abort(new Error("enough")) };
  await expect(
    translator.translate(
      PAIRS.map(([source]) => source),
      options,
    ),
  ).rejects.toThrow("enough");
  expect(await translator.translate(FIRST)).toEqual(before);
});

it("keeps the order and the progress through a list of several parts", async () => {
  const texts = Array.from({ length: 9000 }, (_, i) => (i % 90 === 0 ? SOURCES[i % 7] : " ".repeat(i % 5)));
  const alone = await Promise.all(SOURCES.map(textOf));
  const seen: number[] = [];
  const found = await translator.translate(texts, { onProgress: ({ done, total }) => seen.push(done / total) });
  expect(found.map(({ text }) => text)).toEqual(texts.map((text, i) => (text.trim() ? alone[i % 7] : text)));
  expect(seen.length).toBeGreaterThan(2);
  expect(seen).toEqual([...new Set(seen)].sort());
  expect(seen.at(-1)).toBe(1);
});

it("answers a small call, and runs timers, while a huge one goes on", async () => {
  const controller = new AbortController();
  const huge = translator.translate(new Array(1_000_000).fill(FIRST), { signal: controller.signal });
  await new Promise((resume) => setTimeout(resume, 5));
  await translator.translate(SECOND);
  controller.abort(new Error("still going"));
  await expect(huge).rejects.toThrow("still going");
});

it("fails a call whose progress callback throws", async () => {
  const onProgress = () => JSON.parse("{");
  await expect(translator.translate(new Array(500).fill(FIRST), { onProgress })).rejects.toThrow(SyntaxError);
});

it("finishes its calls when disposed of, and refuses new ones", async () => {
  const other = await Translator.load(model, { threads: 1 });
  const pending = other.translate(FIRST);
  await other.dispose();
  await other.dispose();
  expect(await pending).toEqual(await translator.translate(FIRST));
  expect(await refusal(other.translate(FIRST))).toContain("disposed");
});

it.each([
  [{ thread: 1 }, /unknown key "thread". Did you mean "threads"/],
  [{ onnotice() {} }, /Did you mean "onNotice"/],
])("refuses to load with %o", async (options, message) => {
  expect(await refusal(Translator.load(model, options))).toMatch(message);
});

it.each([
  [{ tokenize: "moses" }, /"tokenize" must be "13a"/],
  [{ tokenise: "zh" }, /Did you mean "tokenize"/],
  [{ attention: true }, /unknown key "attention"/],
])("refuses to evaluate with %j, before it translates", async (options, message) => {
  const onProgress = vi.fn();
  expect(await refusal(evaluate(translator, PAIRS.slice(0, 2), { ...options, onProgress }))).toMatch(message);
  expect(onProgress).not.toHaveBeenCalled();
});

it("evaluates with the tokenizer of the target that is asked for, when the model has several", async () => {
  const several = {
    targets: ["de", "zh-Hans"],
    languages: { source: "en", target: "mul" },
    translate: async () => [{ text: "你好。" }],
  };
  const { signature } = await evaluate(several, [["Hello.", "你好。"]], { target: ">>cmn_Hans<<" });
  expect(signature).toContain("tok:zh");
});

it.each([
  ["a", { beam: 0 }, /"beam" must be/],
  ["a", { beams: 2 }, /Did you mean "beam"/],
  ["a", { onprogress() {} }, /Did you mean "onProgress"/],
  ["a", "de", /as an object/],
  [["a", 1], {}, /list of strings/],
  [undefined, {}, /list of strings/],
])("refuses %j with %j", async (input, options, message) => {
  expect(await refusal(translator.translate(input, options))).toMatch(message);
});

import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
import { fileOf } from "../test/support/corpora.ts";
import { scratchFolder } from "../test/support/folders.ts";
import { OWN_MODEL } from "../test/support/marian.ts";
import * as dragoman from "./index.ts";
import { placeText } from "./store/hub/cache.ts";
import { openModel } from "./store/open.ts";

vi.mock("node:fs/promises", { spy: true });

const { DragomanError, TranslationMemory, Translator } = dragoman;
let translator: dragoman.Translator;
beforeAll(async () => {
  translator = await Translator.load(pathToFileURL(OWN_MODEL), { threads: 1 });
});
afterAll(() => translator.dispose());

const circle: Record<string, unknown> = {};
circle.self = circle;
const WRONG = [7n, Symbol("odd"), [[7]], Promise.resolve(), { deep: { call() {} } }, circle, new Date(0)];

/** For each export, calls that are right in every type, and the options that each should check. */
function callsOf(corpus: string, out: string) {
  const watchers = "signal onProgress";
  const reading = "format encoding columns delimiter onNotice";
  const text = `beam sample temperature topK seed source target glossary doNotTranslate ${watchers}`;
  const [lines, pairs] = [["Hi."], [["Hi.", "Hallo."]]];
  const memory = new TranslationMemory(pairs);
  const { ablate, bleu, chrf, evaluate, exportModel, inspect, listModels, pairedBootstrap } = dragoman;
  const { learnShortlist, localize, readMemory, serve, train, translateFile } = dragoman;
  return {
    Translator: [
      [(...all) => translator.translate(...all), ["Hi.", {}], `${text} memory`],
      // Options that reach a worker are checked there, which would take a thread for each.
      [(model) => Translator.load(model), [OWN_MODEL]],
      [(options) => Translator.load(OWN_MODEL, options), [{}], `${watchers} onNotice`],
    ],
    TranslationMemory: [
      [(...all) => new TranslationMemory(...all), [pairs, "de"]],
      [(given) => memory.add(given), [pairs]],
      [(given) => memory.match(given), ["Hi."]],
      [(given) => memory.similar(given), ["Hi."]],
    ],
    translateFile: [[translateFile, [translator, Buffer.from("Hi."), { name: "a.txt" }], `name format memory ${text}`]],
    evaluate: [[evaluate, [translator, pairs, {}], `pair tokenize out sentences ${reading} ${text}`]],
    rescore: [
      [
        (...all) => dragoman.rescore(...all).next(),
        [translator, pairs, {}],
        `pair source target ${reading} ${watchers}`,
      ],
    ],
    sentenceScores: [[dragoman.sentenceScores, [lines, lines, {}], "tokenize lowercase"]],
    inspect: [[inspect, [corpus, {}], `pair valid signal onPairs ${reading}`]],
    readMemory: [
      [readMemory, [[corpus], { source: "en", target: "de" }, {}], reading],
      [(languages) => readMemory([corpus], languages), [{ source: "en", target: "de" }], "source target"],
    ],
    localize: [
      [
        localize,
        [corpus, { target: "de", out, check: true }],
        `target out model translator glossary onFile ${watchers}`,
      ],
    ],
    bleu: [[bleu, [lines, lines, {}], "tokenize lowercase"]],
    chrf: [[chrf, [lines, lines, {}], "lowercase"]],
    pairedBootstrap: [[pairedBootstrap, [lines, lines, lines, {}], "tokenize"]],
    listModels: [[listModels, [{}], "source target"]],
    exportModel: [[exportModel, [{ model: OWN_MODEL, out }], "model out format precision shortlist signal onNotice"]],
    learnShortlist: [[learnShortlist, [{ corpus, out }], `model text out pair size sentences ${reading} ${watchers}`]],
    serve: [[serve, [{ port: 0 }], "models port glossary glossaryFiles doNotTranslate protect signal onNotice"]],
    train: [[train, [{ corpus, out }], `out pair from steps device onNotice ${watchers}`]],
    distill: [
      [dragoman.distill, [{ text: corpus, teacher: OWN_MODEL, pair: "en-de", out }], `teacher part from ${watchers}`],
    ],
    ablate: [[ablate, [{ corpus, out }], "out rows seeds onResult"]],
  };
}

const FUNCTIONS = Object.keys(dragoman).filter((name) => name !== "DragomanError");

it.each(FUNCTIONS)("%s says what is wrong with an argument or option of another type", async (name) => {
  const calls = callsOf(fileOf("a.tsv", "Hi.\tHallo.\n"), join(scratchFolder(), "out"))[name];
  expect(calls, "a new export needs a row").toBeDefined();
  for (const [call, right, keys = ""] of calls) {
    for (const wrong of WRONG) {
      const options = keys.match(/\w+/g)?.map((key) => right.with(-1, { ...right.at(-1), [key]: wrong })) ?? [];
      for (const [i, given] of [...right.map((_, i) => right.with(i, wrong)), ...options].entries()) {
        const outcome = await (async () => call(...given))().catch((error) => error);
        const which = `${keys.split(" ")[i - right.length] ?? `argument ${i}`} as WRONG[${WRONG.indexOf(wrong)}]`;
        expect.soft(outcome instanceof DragomanError || String(outcome), which).toBe(true);
        expect.soft(outcome?.message, which).not.toMatch(/\[object /);
      }
    }
  }
});

it("names the mistakes that are easily made", async () => {
  await expect(dragoman.evaluate(Promise.resolve(translator), "a.tsv")).rejects.toThrow("a Promise. Await it first.");
  await expect(Translator.load({ target: "de" })).rejects.toThrow("and then its options, but was given an object");
  await expect(translator.translate("Hi.", { signal: new AbortController() })).rejects.toThrow("Controller's signal");
  await expect(translator.translate("Hi.", { memory: "a.tmx" })).rejects.toThrow("readMemory()");
  const { text } = await translator.translate("The dog sleeps.", { glossary: new Map([["dog", "Köter"]]) });
  expect(text).toContain("Köter");
});

it.each([
  ["https://huggingface.co/google-t5/t5-small/tree/main", "Give its name alone: google-t5/t5-small"],
  ["hf.co/google-t5/t5-small", "Give its name alone: google-t5/t5-small"],
  ["https://ann:secret@example.org/model?key=secret", "model https://example.org/model is a web address. Download"],
])("refuses %s as a model", async (address, message) => {
  await expect(openModel(address)).rejects.toThrow(message);
});

it("says when a file system is read-only, which Node's mkdir hides", async () => {
  const [corpus, folder] = [fileOf("a.tsv", "Hi.\tHallo.\n"), scratchFolder()];
  const out = join(folder, "out");
  const failure = (code: string, syscall: string) => Object.assign(new Error(code), { code, syscall });
  onTestFinished(() => void vi.resetAllMocks());
  for (const error of [failure("ENOENT", "mkdir"), failure("EROFS", "mkdir")]) {
    vi.mocked(mkdir).mockRejectedValue(error);
    for (const write of [dragoman.train, dragoman.ablate, () => dragoman.exportModel({ model: OWN_MODEL, out })]) {
      await expect(write({ corpus, out })).rejects.toThrow(/out could not be written: .*read-only.* Name a place/);
    }
    await expect(placeText(out, "")).rejects.toThrow(/read-only.* Set HF_HUB_CACHE/);
  }
});

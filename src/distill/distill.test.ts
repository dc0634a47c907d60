import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { open, statfs } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { generatePairs } from "../../demo/grammar.ts";
import { start } from "../../test/support/cli.ts";
import { scratchFolder } from "../../test/support/folders.ts";
import { OWN_MODEL } from "../../test/support/marian.ts";
import { changeFile, flipLastBit, refusal, weightsOf } from "../../test/support/runs.ts";
import { backwards, standInTeacher } from "../../test/support/teacher.ts";
import { openModel } from "../store/open.ts";
import { distill, prepareRound } from "./distill.ts";
import { jobOf } from "./job.ts";

vi.mock("node:fs/promises", { spy: true });

const SENTENCES = [...new Set(generatePairs(900, 1).map(([source]) => source))].slice(0, 600);
const TINY = { layers: 1, dModel: 16, dFF: 32, heads: 2, vocabSize: 300, steps: 4, batchTokens: 128, threads: 1 };

const pairsIn = (path: string): string[][] =>
  readFileSync(path, "utf8")
    .split("\n")
    .flatMap((line) => (line ? [JSON.parse(line)] : []));

/** A folder with a text, and a teacher that notes what it is asked. */
function setUp(sentences = SENTENCES, answer: Parameters<typeof standInTeacher>[0] = backwards) {
  const [folder, asked, notices] = [scratchFolder(), [] as string[], [] as string[]];
  const fileOf = (name: string, lines: string[]): string => {
    writeFileSync(join(folder, name), lines.join("\n"));
    return join(folder, name);
  };
  const teacher = standInTeacher((source) => {
    asked.push(source);
    return answer(source);
  });
  const onNotice = (notice: string) => notices.push(notice);
  const options = { text: fileOf("a.txt", sentences), teacher, pair: "en-de", out: join(folder, "out"), onNotice };
  const prepare = async (changes = {}) => {
    asked.length = notices.length = 0;
    mkdirSync(options.out, { recursive: true });
    return (await prepareRound(jobOf({ ...options, ...changes }))).round;
  };
  return { folder, options, asked, notices, fileOf, prepare };
}

describe("the pairs", () => {
  it("have each sentence once, and none that is doubtful or is validated on", async () => {
    const faults = {
      [SENTENCES[0]]: SENTENCES[0],
      [SENTENCES[1]]: { text: backwards(SENTENCES[1]), confidence: 0.3 },
      [SENTENCES[2]]: { text: backwards(SENTENCES[2]), warnings: [{ kind: "digits" }] },
      [SENTENCES[5]]: { text: backwards(SENTENCES[5]), warnings: [{ kind: "unknown", item: backwards(SENTENCES[5]) }] },
      [SENTENCES[3]]: "nie ".repeat(90),
    };
    const { prepare, fileOf, asked, notices } = setUp(
      [...SENTENCES, ...SENTENCES],
      (each) => faults[each] ?? backwards(each),
    );
    const [valid, corpus] = [fileOf("v.tsv", [`Nein.\t${SENTENCES[4]}`]), fileOf("c.tsv", ["Ja, %s.\tYes, %s."])];
    const { folder, counts } = await prepare({ valid, corpus, columns: "2,1", variations: 1e-9 });
    expect(asked.toSorted()).toEqual(SENTENCES.toSorted());
    expect(counts).toMatchObject({ kept: 595, dropped: { copied: 1, unsure: 1, lost: 1, length: 1, validation: 1 } });
    expect(notices.join()).toMatch(/600 that came before.*1 of low confidence/);
    expect(pairsIn(join(folder, "teacher.jsonl")).sort()).toEqual(
      SENTENCES.slice(5)
        .map((each) => [each, backwards(each)])
        .sort(),
    );
    expect(pairsIn(join(folder, "corpus-1.jsonl")).join(" ")).toMatch(/^Yes, %s\.,Ja, %s\. Yes, (\w+)\.,Ja, \1\.$/);
  });

  it("hold no variation of what is held out", async () => {
    const { folder } = await setUp().prepare({ variations: 1 });
    const [valid, learned] = ["valid", "teacher"].map((name) => pairsIn(join(folder, `${name}.jsonl`)));
    const seen = new Set(learned.map(([source]) => source.toLowerCase()));
    expect(valid).toHaveLength(60);
    expect(learned.length).toBeGreaterThan(600);
    expect(valid.filter(([source]) => seen.has(source.toLowerCase()))).toEqual([]);
  });

  it("have no variation that is a validation sentence, and none of a real pair that cleaning drops", async () => {
    const { prepare, notices } = setUp(SENTENCES.slice(0, 9));
    const [label, long] = [
      ["Open the file", "Datei öffnen"],
      ["Close all the files", "Alle Dateien schließen"],
    ];
    const corpus = [label, ["Go on", "Weiter"], ["Go on", "Weiter"], long];
    const { folder, counts } = await prepare({
      corpus,
      valid: [["Open the file.", "Öffne sie."]],
      maxCharacters: 20,
      variations: 1e-9,
    });
    expect(pairsIn(join(folder, "corpus-1.jsonl"))).toEqual([label, ["Go on", "Weiter"], ["Go on.", "Weiter."]]);
    expect(counts.real).toBe(2);
    expect(notices.join()).toMatch(/Read 4 pairs\. Left out 1 pair with a side of over 20/);
  });
});

describe("the teacher's work", () => {
  it("is a fair, seeded sample, which a larger one, more text or another student reuses", async () => {
    const { prepare, asked, notices, options, fileOf } = setUp(SENTENCES.slice(0, 500));
    await prepare({ sentences: 200 });
    const first = [...asked];
    expect(Math.abs(first.filter((each) => SENTENCES.indexOf(each) < 250).length - 100)).toBeLessThan(20);
    expect((await prepare({ sentences: 200 })).number).toBe(1);
    expect(asked).toEqual([]);
    await prepare({ sentences: 200, seed: 2 });
    expect(Math.abs(asked.length - 120)).toBeLessThan(20);
    const known = new Set([...first, ...asked]);

    const text = [options.text, fileOf("b.txt", SENTENCES.slice(400))];
    expect(await prepare({ text })).toMatchObject({ number: 3, counts: { translated: 600 } });
    expect(asked.toSorted()).toEqual(SENTENCES.filter((each) => !known.has(each)).sort());
    expect(notices.at(-1)).toMatch(/Changed since .*round-2: the text, the number of translations, seed\./);
    expect((await prepare({ text: text.toReversed(), sentences: 9999 })).number).toBe(3);
    expect((await prepare({ text, dModel: 64 })).number).toBe(4);
    expect(asked).toEqual([]);
  });

  it("is shared out by parts that never overlap, whatever their seeds", async () => {
    const all: string[] = [];
    for (const seed of [1, 2, 3]) {
      const { prepare, asked } = setUp();
      await prepare({ part: `${seed}/3`, seed });
      expect(asked.length).toBeGreaterThan(150);
      all.push(...asked);
    }
    expect(all.sort()).toEqual(SENTENCES.toSorted());
  });

  it("ends with its minutes, which a resume does not give again", async () => {
    const { prepare, asked, options } = setUp();
    const teacher = { translate: (sources) => sleep(2).then(() => options.teacher.translate(sources)) };
    const { counts } = await prepare({ teacher, teacherMinutes: 1e-6 });
    expect(counts.translated).toBeLessThan(200);
    expect(await prepare({ teacherMinutes: 1e-6 })).toMatchObject({ number: 1, counts });
    expect(asked).toEqual([]);
    await prepare({ teacherMinutes: 60 });
    expect(asked).toHaveLength(600 - counts.translated);
  });

  it.each(["splitting", "pairing"])("stops with the signal's reason while %s", async (wanted) => {
    const controller = new AbortController();
    const onProgress = ({ stage }) => stage === wanted && controller.abort();
    const stopped = distill({ ...setUp().options, ...TINY, signal: controller.signal, onProgress });
    expect(await stopped.catch((error) => error)).toBe(controller.signal.reason);
  });

  it("is kept when the call is aborted", async () => {
    const { prepare, asked } = setUp();
    const controller = new AbortController();
    const onProgress = ({ stage }) => stage === "translating" && controller.abort();
    expect(await prepare({ signal: controller.signal, onProgress }).catch((error) => error)).toBe(
      controller.signal.reason,
    );
    const before = [...asked];
    await prepare();
    expect(before.length).toBeLessThan(200);
    expect([...before, ...asked].sort()).toEqual(SENTENCES.toSorted());
  });

  it("outlasts a disk that fills at any file, and a line that was cut off", async () => {
    const real = await vi.importActual("node:fs/promises");
    let [room, opened] = [Infinity, 0];
    onTestFinished(() => void vi.resetAllMocks());
    vi.mocked(open).mockImplementation(async (path, flags) => {
      if (flags === undefined || opened++ < room) return real.open(path, flags);
      if (flags === "a+") appendFileSync(path, '{"source":"The do');
      throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
    });
    const sentences = SENTENCES.slice(0, 200);
    const whole = readFileSync(join((await setUp(sentences).prepare()).folder, "teacher.jsonl"), "utf8");
    const files = opened;
    expect(files).toBeGreaterThan(10);
    for (let full = 0; full < files; full++) {
      const { prepare, asked } = setUp(sentences);
      [room, opened] = [full, 0];
      expect(await refusal(prepare())).toMatch(/disk is full.*same command/);
      const before = asked.length;
      room = Infinity;
      expect(readFileSync(join((await prepare()).folder, "teacher.jsonl"), "utf8")).toBe(whole);
      expect(before + asked.length).toBeLessThanOrEqual(200 + 136);
    }
  });
});

describe("refuses", () => {
  it.each([
    [{ teacher: OWN_MODEL, pair: "en-fr", threads: 1 }, 'cannot translate into "fr"'],
    [{ text: "missing.txt" }, "missing.txt does not exist"],
    [{ corpus: "missing.tsv" }, "missing.tsv"],
    [{ from: "./missing" }, "missing does not exist"],
    [{ from: OWN_MODEL, dModel: 8 }, "keeps the shape"],
    [{ dModel: 100 }, "not divisible"],
    [{ part: "6/5" }, 'such as "2/5"'],
    [{ weights: [2] }, "one for each --corpus"],
    [{ pair: "en-de,de-en" }, "one direction"],
    [{ precision: "int8" }, "cannot be trained in int8"],
    [{ columns: "2,1" }, "--columns is for --corpus and --valid"],
    [{ filter: true }, "--filter is for --corpus"],
  ])("%j before any work, and leaves nothing", async (changes, message) => {
    const { options, asked } = setUp();
    expect(await refusal(distill({ ...options, ...changes }))).toContain(message);
    expect([asked, existsSync(options.out)]).toEqual([[], false]);
  });

  it("a text with no sentence, another's folder, and a disk with no room", async () => {
    const { options, folder, fileOf, asked } = setUp();
    for (const lines of [[], ["", "<doc>", "1 2 3"]]) {
      const text = [options.text, fileOf("empty.txt", lines)];
      expect(await refusal(distill({ ...options, text }))).toMatch(/empty\.txt holds no sentence/);
    }
    expect(await refusal(distill({ ...options, out: folder }))).toMatch(/was not made by distill/);
    vi.mocked(statfs).mockResolvedValueOnce({ blocks: 9, bavail: 1, bsize: 4096 });
    expect(await refusal(distill(options))).toMatch(/5 kB free, and the translations need over/);
    expect(asked).toEqual([]);
  });

  it("a folder whose translations are gone, since its round would pass for that of new ones", async () => {
    const { options, prepare, asked } = setUp(SENTENCES.slice(0, 9));
    await prepare();
    rmSync(join(options.out, "translations.jsonl"));
    expect(await refusal(prepare())).toMatch(/translations\.jsonl is missing, and .*round-1 was made from it/);
    expect(asked).toEqual([]);
  });

  it("a teacher that only copies, with a warning long before", async () => {
    const { options, notices } = setUp(SENTENCES, (source) => source);
    expect(await refusal(distill(options))).toMatch(/None of .* 600 that are copies/);
    expect(notices.join()).toMatch(/of the first \d+ translations are too doubtful/);
  });
});

it("makes an int8 student with its shortlist, trains it for longer, and goes on from it", async () => {
  const { options, asked } = setUp();
  const given = { ...options, ...TINY, corpus: generatePairs(20, 2), weights: [2], part: "1/2" };
  const first = await distill(given);
  expect(await openModel(first.model)).toMatchObject({ precision: "int8", config: { ssru: true }, shortlist: {} });
  expect(JSON.parse(readFileSync(join(first.run, "run.json"), "utf8")).weights).toEqual([2, 1]);
  const weights = weightsOf(first.model);

  expect(await distill({ ...given, steps: 8 })).toMatchObject({ run: first.run, steps: 8 });
  expect(weightsOf(first.model).equals(weights)).toBe(false);

  const next = await distill({ ...options, from: first.model, part: "2/2", steps: 2, batchTokens: 128, threads: 1 });
  expect(next.run).toContain("round-2");
  expect(next.settings).toMatchObject({
    learningRate: first.settings.learningRate,
    optimizer: "muon",
    weightDecay: 0.1,
  });
  expect(next.validationBefore.loss).toBeLessThan(Math.log(300));
  expect(asked.toSorted()).toEqual(SENTENCES.toSorted());
});

it("resumes after a kill on the command line, but not with another teacher or pair", async () => {
  const { folder, options } = setUp();
  const teacher = join(folder, "teacher");
  cpSync(OWN_MODEL, teacher, { recursive: true });
  const shape = "--set layers=1 --set dModel=16 --set dFF=32 --vocab-size 300 --steps 2 --batch-tokens 128";
  const line = `distill a.txt --teacher teacher --pair en-de --out out --sentences 150 --min-confidence 0 --threads 1 ${shape}`;
  const killed = start(folder, line);
  await killed.until("stderr", /Translated 150/);
  killed.child.kill("SIGKILL");
  await killed.ended;

  expect(await refusal(distill({ ...options, teacher, pair: "en-fr" }))).toContain("for en-de, not en-fr");
  changeFile(join(teacher, "model.safetensors"), flipLastBit);
  expect(await refusal(distill({ ...options, teacher }))).toMatch(/holds translations by teacher, not /);
  rmSync(teacher, { recursive: true });

  const { status, stderr } = await start(folder, line).ended;
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/Reusing the translations of 150 sentences.*translate --model out\n/s);
  expect(readdirSync(options.out).join(" ")).toBe(
    "config.json distill.json model.safetensors round-1 sentences.txt subwords.spm translations.jsonl",
  );
});

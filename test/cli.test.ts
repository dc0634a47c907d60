import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { openModel } from "../src/store/open.ts";
import { savedSteps } from "../src/train/run/checkpoints.ts";
import { run, start } from "./support/cli.ts";
import { scratchFolder } from "./support/folders.ts";
import { PAIRS, SMALL, stepsOf, suiteFolder } from "./support/runs.ts";

const home = suiteFolder();
const TRAIN = "train train --pair en-de --config small.json --threads 1";
const TRANSLATE = "translate --model model --threads 1";
const side = (pairs, i) => pairs.map((pair) => `${pair[i]}\n`).join("");
const SOURCE = side(PAIRS.slice(0, 20), 0);
const dragoman = (line, input?, env?) => run(home, line, input, env);
let training: Awaited<ReturnType<typeof run>>;
let translated: typeof training;

beforeAll(async () => {
  const files = {
    ...{ "train.en": side(PAIRS, 0), "train.de": side(PAIRS, 1) },
    ...{ "test.en": SOURCE, "test.de": side(PAIRS.slice(0, 20), 1) },
    "small.json": JSON.stringify({ ...SMALL, validateEvery: 1000, checkpointEvery: 1000 }),
    "broken.yaml": "steps: [1\nseed: 2\n",
    "typo.yaml": "label_smoothing: 0.2\n",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(home, name), text);
  training = await dragoman(`${TRAIN} --out model --steps 600 --set dModel=32`);
  translated = await dragoman(TRANSLATE, SOURCE);
}, 120_000);

describe("train", () => {
  it("says what it picked and what comes next, in plain lines on standard error", () => {
    expect(training).toMatchObject({ status: 0, stdout: "" });
    expect(training.stderr).toMatch(/Device: .*Model: .*100% .*tokens\/s.*dragoman translate --model model\n$/s);
    expect(training.stderr).not.toContain("\x1b");
  });

  it("puts flags before --set, and --set before --config", async () => {
    await dragoman(`${TRAIN} --out ranked --steps 2 --set steps=3 --set dFF=8 --set dFF=24 --set decoderLayers=2`);
    const { settings } = JSON.parse(readFileSync(join(home, "ranked/run.json"), "utf8"));
    expect(settings).toMatchObject({ steps: 2, dFF: 24, dModel: 16, encoderLayers: 1, decoderLayers: 2 });
  });

  it("saves on SIGINT, and the same command resumes", async () => {
    const interrupt = async () => {
      const { child, until, ended } = start(home, `${TRAIN} --out stopped --steps 1000000`);
      onTestFinished(() => void child.kill());
      await until("stderr", /tokens\/s/);
      child.kill("SIGINT");
      return ended;
    };
    expect(await interrupt()).toMatchObject({ status: 130, stderr: expect.stringContaining("same command resumes") });
    const { length } = stepsOf(join(home, "stopped"));
    expect(savedSteps(join(home, "stopped")).at(-1)).toBe(length);
    expect((await interrupt()).stderr).toContain(`Resuming after step ${length.toLocaleString("en")}.`);
  });
});

describe("translate", () => {
  it("prints one line for each line, from standard input or a file", async () => {
    expect(translated.stdout).toMatch(/^(.+\n){20}$/);
    expect((await dragoman(`${TRANSLATE} test.en`)).stdout).toBe(translated.stdout);
  });

  it("keeps empty lines and indentation, except with --no-split", async () => {
    const [input, [first]] = [`\n  ${PAIRS[0][0]}`, translated.stdout.split("\n")];
    expect((await dragoman(TRANSLATE, input)).stdout).toBe(`\n  ${first}\n`);
    expect((await dragoman(`${TRANSLATE} --no-split`, input)).stdout).toMatch(/^\S.*\n\S.*\n$/);
  });

  it("prints objects with --json, and names the line of a warning", async () => {
    const { stdout, stderr } = await dragoman(`${TRANSLATE} --json --alternatives 1 --max-length 2`, "\nA dog.\n");
    expect(
      stdout
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { text: "", warnings: [] },
      { alternatives: [{ text: expect.any(String) }], warnings: [{ kind: "cut" }] },
    ]);
    expect(stderr).toContain("warning: Standard input, line 2:");
  });

  it("answers a line at once, and ends quietly when its reader goes away", async () => {
    const { child, until, ended } = start(home, `${TRANSLATE} --device wasm`);
    child.stdin.write("A\n");
    await until("stdout", /\n/);
    child.stdout.destroy();
    child.stdin.end(SOURCE);
    expect(await ended).toMatchObject({ status: 0, stderr: expect.not.stringMatching(/error/i) });
  });
});

it("evaluate equals translate and then score", async () => {
  const evaluated = JSON.parse((await dragoman("evaluate test --model model --threads 1 --json")).stdout);
  expect(JSON.parse((await dragoman("score - test.de --json", translated.stdout)).stdout)).toEqual(evaluated);
  expect(evaluated).toMatchObject({ bleu: expect.any(Number), signature: expect.stringContaining("tok:13a") });
  expect(evaluated.chrf).toBeGreaterThan(5);
});

it("score passes over blank lines that only one file ends with, and warns of decomposed accents", async () => {
  const reference = side(PAIRS, 1);
  const padded = await dragoman("score - train.de", `${reference}\n  \n`);
  expect(padded).toMatchObject({ stdout: expect.stringMatching(/^BLEU 100.00 .*\nchrF 100.00 /), stderr: "" });
  expect((await dragoman("score - train.de", reference.normalize("NFD"))).stderr).toMatch(/Standard input .*NFC/);
});

it("tokenize prints each line's ids and the end token", async () => {
  const subwords = (await openModel(join(home, "model"))).subwords.source;
  const ids = [...subwords.encode("A dog 🎉"), subwords.endToken].join(" ");
  expect((await dragoman("tokenize --model model", "A dog 🎉\n\n")).stdout).toBe(`${ids}\n${subwords.endToken}\n`);
});

it.each([
  ["train absent --pair en-de --out no --device wasm", /absent/],
  ["train train --pair en-de --out no --config broken.yaml", /broken\.yaml is not valid YAML.*line 2/],
  ["train train --pair en-de --out no --config typo.yaml", /typo\.yaml: .*Did you mean "labelSmoothing"/],
  [`${TRAIN} --out no --set dropout`, /key=value/],
  [`${TRAIN} --out no --steps many`, /--steps.*Give a number/],
  ["translate --model absent", /absent does not exist/],
  [`${TRANSLATE} --device wasm absent.txt`, /absent\.txt/],
  [`${TRANSLATE} --device wasm --beam 0`, /"beam" must be/],
  ["score test.de train.de", /20 lines.*300 lines/],
])("%s fails with one message", async (line, message) => {
  const { status, stdout, stderr } = await dragoman(line);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toMatch(message);
  expect(existsSync(join(home, "no"))).toBe(false);
});

describe("with no compiler", () => {
  const bare = (line, input = "") =>
    dragoman(line, input, { CXX: "/nonexistent", DRAGOMAN_KERNELS: "compiled", DRAGOMAN_CACHE: scratchFolder() });

  it("trains and translates in WebAssembly, with one line of advice", async () => {
    const results = [await bare(`${TRAIN} --out slow --steps 3`), await bare("translate --model slow", "A dog.\n")];
    for (const { status, stderr } of results) {
      expect(status).toBe(0);
      expect(stderr.match(/^Using WebAssembly.*CXX.*$/gm)).toHaveLength(1);
    }
    expect(results[1].stdout).toMatch(/^.*\n$/);
  });

  it.each([
    ["cpu", /^error: The device cpu is not available: .*(install|xcode-select).*\n$/],
    ["cuda", /^error: The device cuda is not available: .*;.*\n$/],
  ])("fails on --device %s with the remedy", async (device, message) => {
    const result = await bare(`${TRANSLATE} --device ${device}`, SOURCE);
    expect(result).toEqual({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
  });

  it("doctor says what works and what is missing", async () => {
    expect(await bare("doctor")).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^cpu .*CXX.*\nwasm +works/m),
    });
  });
});

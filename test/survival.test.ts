/** What only real processes can show. bench/corpus/kills.ts makes many more kills. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, it, onTestFinished } from "vitest";
import { savedSteps } from "../src/train/run/checkpoints.ts";
import { run, start } from "./support/cli.ts";
import { PAIRS, SMALL, stepsOf, suiteFolder, trainSmall, weightsOf } from "./support/runs.ts";

const home = suiteFolder();
const SETTINGS = { ...SMALL, checkpointEvery: 2 };
const OPTIONS = "--pair en-de --config small.json --threads 1";
const TEXT = PAIRS.map((pair) => `${pair.join("\t")}\n`).join("");

beforeAll(async () => {
  writeFileSync(join(home, "pairs.tsv"), TEXT);
  writeFileSync(join(home, "small.json"), JSON.stringify(SETTINGS));
  await trainSmall(join(home, "whole"), SETTINGS);
}, 120_000);

const expectSameAsWhole = (out) => expect(weightsOf(join(home, out)).equals(weightsOf(join(home, "whole")))).toBe(true);

it("a run that is killed again and again ends with the same bytes", async () => {
  for (const step of [4, 16, 28]) {
    const { child, ended } = start(home, `train pairs.tsv --out killed ${OPTIONS}`);
    while (child.exitCode === null && !(savedSteps(join(home, "killed")).at(-1) >= step)) await sleep(step / 2);
    child.kill("SIGKILL");
    expect((await ended).stderr).not.toContain("error");
  }
  expect((await trainSmall(join(home, "killed"), SETTINGS)).notices).toContain("Resuming");
  expectSameAsWhole("killed");
});

it("a second process is refused, and SIGTERM saves the first", async () => {
  const line = `train pairs.tsv --out busy ${OPTIONS} --steps 1000000 --checkpoint-every 1000000`;
  const { child, until, ended } = start(home, line);
  onTestFinished(() => void child.kill("SIGKILL"));
  await until("stderr", /tokens\/s/);
  expect(await run(home, line)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`error: busy is in use: process ${child.pid} `),
  });
  child.kill("SIGTERM");
  expect((await ended).status).toBe(143);
  expect(savedSteps(join(home, "busy")).at(-1)).toBe(stepsOf(join(home, "busy")).length);
});

it.skipIf(process.platform === "win32")("a pipe gives the same model as a file", async () => {
  const pipe = join(home, "pipe");
  execFileSync("mkfifo", [pipe]);
  await Promise.all([writeFile(pipe, TEXT), trainSmall(join(home, "piped"), { ...SETTINGS, corpus: pipe })]);
  expectSameAsWhole("piped");
});

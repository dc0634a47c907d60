/** Several processes on one machine, under real launchers. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, it } from "vitest";
import { expectClose } from "../support/models.ts";
import {
  LAUNCHERS,
  launch,
  needPrograms,
  newestCheckpoint,
  OPEN_MPI_5,
  ranksOf,
  trainingIn,
  until,
} from "../support/ranks.ts";
import { numbersOf, stepsOf, suiteFolder } from "../support/runs.ts";

const folder = suiteFolder();
const training = trainingIn(folder);
const at = (out: string) => join(folder, out);

/** With no cooldown, a run of 20 steps is the first half of one of 40. */
const STEADY = "--set cooldown=0";
const ENDLESS = "--steps 1000000 --checkpoint-every 50";

beforeAll(async () => {
  expect(await launch(training("alone", STEADY)).ended).toMatchObject({ status: 0 });
}, 120_000);

function expectSameRun(out: string, expected: string): void {
  expectClose(numbersOf(at(out)), numbersOf(at(expected)), 2e-5);
  expect(stepsOf(at(out))).toMatchObject(
    stepsOf(at(expected)).map(({ step, loss, targetTokens }) => ({
      step,
      targetTokens,
      loss: expect.closeTo(loss, 4),
    })),
  );
}

describe.each(Object.entries(LAUNCHERS))("under %s", (name, launcher) => {
  it.for([2, 3])("%i ranks end with one process's weights, and one of them speaks", async (ranks, context) => {
    needPrograms(context, launcher[0]);
    const out = `${name}-${ranks}`;
    const { status, printed } = await launch([...launcher, "-n", `${ranks}`, ...training(out, STEADY)]).ended;
    expect(status, printed).toBe(0);
    expect(printed).toContain(`${ranks} ranks on 1 host, through ${name}`);
    expect(printed.match(/Trained 40 steps/g)).toHaveLength(1);
    expectSameRun(out, "alone");
  });

  it("ends when a rank is killed, and resumes", async (context) => {
    needPrograms(context, launcher[0]);
    const out = `${name}-killed`;
    const job = launch([...launcher, "-n", "2", ...training(out, ENDLESS)]);
    await job.reaches(() => newestCheckpoint(at(out)) > 0);
    process.kill(ranksOf(at(out))[1], "SIGKILL");
    expect((await job.ended).status).not.toBe(0);
    await until(() => ranksOf(at(out)).length === 0);
    const steps = newestCheckpoint(at(out));
    const { status, printed } = await launch(training(out, `--steps ${steps + 1}`)).ended;
    expect([status, stepsOf(at(out)).length], printed).toEqual([0, steps + 1]);
  });
});

it("two ranks end well under Open MPI 5, whose threads outlive MPI_Finalize", async (context) => {
  if (!OPEN_MPI_5) context.skip("DRAGOMAN_OPEN_MPI_5 does not name the mpirun of Open MPI 5");
  const launcher = LAUNCHERS["Open MPI"].with(0, OPEN_MPI_5);
  expect((await launch([OPEN_MPI_5, "--version"]).ended).printed).toContain("(Open MPI) 5.");
  const { status, printed } = await launch([...launcher, "-n", "2", ...training("five", STEADY)]).ended;
  expect(status, printed).toBe(0);
  expectSameRun("five", "alone");
});

it.for([...Object.values(LAUNCHERS), ...(OPEN_MPI_5 ? [LAUNCHERS["Open MPI"].with(0, OPEN_MPI_5)] : [])])(
  "starting under %s rewrites no function of the C library that Node's threads may be in",
  async (launcher, context) => {
    needPrograms(context, launcher[0]);
    const program = fileURLToPath(new URL("../support/patched-functions.ts", import.meta.url));
    const { printed } = await launch([...launcher, "-n", "2", process.execPath, "--import", "tsx", program]).ended;
    expect(printed.match(/Patched: .*/g), printed).toEqual(["Patched: []", "Patched: []"]);
  },
);

describe("with any launcher", () => {
  const launcher = LAUNCHERS["Open MPI"];
  const ranks = (count: number, command: string[], env = {}) =>
    launch([...launcher, "-n", `${count}`, ...command], env);

  it("a run resumes with another number of ranks", async (context) => {
    needPrograms(context, launcher[0]);
    await ranks(3, training("resumed", `${STEADY} --steps 20`)).ended;
    await ranks(2, training("resumed", `${STEADY} --steps 40`)).ended;
    expectSameRun("resumed", "alone");
  });

  it("a rank with no rows still joins the sum", async (context) => {
    needPrograms(context, launcher[0]);
    const flags = "--batch-tokens 1 --steps 10";
    await Promise.all([launch(training("one-row", flags)).ended, ranks(2, training("no-rows", flags)).ended]);
    expectSameRun("no-rows", "one-row");
  });

  it("refuses ranks whose settings or corpus differ, once, before anything is written", async (context) => {
    needPrograms(context, launcher[0]);
    writeFileSync(at("other.tsv"), readFileSync(at("corpus.tsv"), "utf8").replace("e", "a"));
    const same = training("refused");
    for (const [other, message] of [
      [[...same, "--seed", "2"], /error: Rank 1.*differs from rank 0 in seed: 2 against not given/g],
      [same.with(3, at("other.tsv")), /error: Rank 1.*differs from rank 0 in the corpus's checksum/g],
      [same.with(3, at("missing.tsv")), /error: Rank 1.*missing\.tsv/g],
    ] as const) {
      const { status, printed } = await ranks(1, [...same, ":", "-n", "1", ...other]).ended;
      expect([status, printed.match(message)?.length, existsSync(at("refused"))], printed).toEqual([1, 1, false]);
    }
  });

  it("reports a fault of rank 0 once", async (context) => {
    needPrograms(context, launcher[0]);
    const { status, printed } = await ranks(2, training("faulty", "--set heads=3")).ended;
    expect([status, printed.match(/error: .*not divisible/g)?.length], printed).toEqual([1, 1]);
  });

  it.for([
    [[0, 1], /Stopped, with every finished step saved/],
    [[1], /Another rank was told to stop/],
  ] as const)("saves the last step when the ranks %j get SIGTERM", async ([signalled, message], context) => {
    needPrograms(context, launcher[0]);
    const out = `stopped-${signalled.length}`;
    const job = ranks(2, training(out, ENDLESS));
    await job.reaches(() => newestCheckpoint(at(out)) > 0);
    const pids = ranksOf(at(out));
    for (const rank of signalled) process.kill(pids[rank], "SIGTERM");
    expect((await job.ended).printed).toMatch(message);
    expect(newestCheckpoint(at(out))).toBe(stepsOf(at(out)).length);
  });

  it("ends with a message when a rank stops answering", async (context) => {
    needPrograms(context, launcher[0]);
    const job = ranks(2, training("frozen", ENDLESS), { DRAGOMAN_RANK_TIMEOUT: "3" });
    await job.reaches(() => newestCheckpoint(at("frozen")) > 0);
    process.kill(ranksOf(at("frozen"))[1], "SIGSTOP");
    const { status, printed } = await job.ended;
    expect([status, printed]).toEqual([
      1,
      expect.stringMatching(/Rank 0 is stopping: another rank has not answered for 3 s/),
    ]);
  });

  it("does not take a rank whose heartbeat starts late for dead", async (context) => {
    needPrograms(context, launcher[0]);
    const pause = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000)";
    writeFileSync(at("late.cjs"), `if (!require("node:worker_threads").isMainThread) ${pause};`);
    const command = training("late", "--steps 2");
    const late = ["-n", "1", "env", `NODE_OPTIONS=--require=${at("late.cjs")}`, ...command];
    const { status, printed } = await ranks(1, [...command, ":", ...late], { DRAGOMAN_RANK_TIMEOUT: "3" }).ended;
    expect(status, printed).toBe(0);
  });

  it("names the remedy when the library is not the launcher's", async (context) => {
    needPrograms(context, launcher[0], LAUNCHERS.MPICH[0]);
    const { printed } = await ranks(2, training("mismatched"), { DRAGOMAN_MPI: "libmpich.so.12" }).ended;
    expect(printed).toMatch(/started 2 ranks, but MPICH sees 1.*DRAGOMAN_MPI/);
  });
});

it("two ranks train on weighted, filtered and back-translated text in two directions as one does", async (context) => {
  needPrograms(context, LAUNCHERS.MPICH[0]);
  writeFileSync(at("german.txt"), "Der Hund schläft.\nWir sehen die Katze.\n");
  const flags = `--pair en-de --pair de-en --weights 0.5,3 --filter --monolingual ${at("german.txt")} --steps 6`;
  for (const [out, launcher] of Object.entries({ mixed: [], "mixed-2": [...LAUNCHERS.MPICH, "-n", "2"] })) {
    const { status, printed } = await launch([...launcher, ...training(out, flags)]).ended;
    expect(status, printed).toBe(0);
    expect(printed).toContain("An epoch has");
  }
  expectSameRun("mixed-2", "mixed");
});

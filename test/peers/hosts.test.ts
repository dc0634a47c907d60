/** Two hosts, as network namespaces with names of their own, joined by one link. */
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { need } from "../support/peers.ts";
import { LAUNCHERS, launch, needPrograms, newestCheckpoint, ranksOf, trainingIn, until } from "../support/ranks.ts";
import { stepsOf, suiteFolder } from "../support/runs.ts";

const folder = suiteFolder();
const [first, second] = ["a", "b"].map((name) => `dragoman-${process.pid}-${name}`);
const ip = (line: string) => execFileSync("ip", line.split(" "));

function connectHosts(): string[] {
  ip(`netns add ${second}`);
  onTestFinished(() => void ip(`netns delete ${second}`));
  ip(`-n ${first} link add link0 type veth peer name link0 netns ${second}`);
  for (const [i, host] of [first, second].entries()) {
    ip(`-n ${host} address add 10.77.0.${i + 1}/24 dev link0`);
    for (const device of ["lo", "link0"]) ip(`-n ${host} link set ${device} up`);
  }
  // It stands in for ssh, which is given a host and then a command.
  const agent = join(folder, "agent");
  writeFileSync(agent, `#!/bin/sh\nshift\nexec ip netns exec ${second} unshare --uts sh -c "hostname second; $*"\n`, {
    mode: 0o755,
  });
  const overTheLink = `--mca plm_rsh_agent ${agent} --mca pml ob1 --mca btl tcp,self --host 10.77.0.1,10.77.0.2`;
  return [
    "ip",
    "netns",
    "exec",
    first,
    ...LAUNCHERS["Open MPI"],
    ...overTheLink.split(" "),
    "-x",
    "DRAGOMAN_RANK_TIMEOUT",
    "-n",
    "2",
  ];
}

it("two hosts train, stop when one is killed or the link is cut, and resume", async (context) => {
  needPrograms(context, "ip", "unshare", LAUNCHERS["Open MPI"][0]);
  need(context, spawnSync("ip", ["netns", "add", first]).status === 0, "network namespaces need root");
  onTestFinished(() => void ip(`netns delete ${first}`));
  const [launcher, training, out] = [connectHosts(), trainingIn(folder), join(folder, "run")];
  const start = (steps: number) =>
    launch([...launcher, ...training("run", `--steps ${steps} --checkpoint-every 50`)], { DRAGOMAN_RANK_TIMEOUT: "4" });

  async function interrupted(interrupt: () => void): Promise<string> {
    const [job, before] = [start(1_000_000), newestCheckpoint(out)];
    await job.reaches(() => newestCheckpoint(out) > before);
    expect(job.printed()).toContain("2 ranks on 2 hosts");
    interrupt();
    await until(() => ranksOf(out).length === 0);
    // With every rank gone, mpirun still waits for its daemon on the other host.
    ip(`-n ${second} link set link0 up`);
    const { status, printed } = await job.ended;
    expect(status).not.toBe(0);
    return printed;
  }

  await interrupted(() => {
    for (const pid of ip(`netns pids ${second}`).toString().trim().split("\n")) process.kill(Number(pid), "SIGKILL");
  });
  const printed = await interrupted(() => ip(`-n ${second} link set link0 down`));
  expect(printed).toMatch(/Resuming after step.*Rank 0 is stopping: another rank has not answered for 4 s/s);

  const steps = newestCheckpoint(out) + 20;
  expect((await start(steps).ended).status).toBe(0);
  expect(stepsOf(out).map(({ step }) => step)).toEqual(Array.from({ length: steps }, (_, i) => i + 1));
});

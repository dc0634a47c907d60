import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/folders.ts";
import { askPeer } from "../support/peers.ts";
import { logOf, trainSmall } from "../support/runs.ts";

test("TensorBoard reads the log's values, each step once, from a run that crashed and was resumed", async (context) => {
  const out = scratchFolder();
  const changes = { steps: 12, checkpointEvery: 4, validateEvery: 3 };
  const onProgress = ({ step }) => {
    if (step === 7) throw new Error("crash");
  };
  await expect(trainSmall(out, { ...changes, onProgress })).rejects.toThrow("crash");
  await trainSmall(out, changes);

  const logged = {};
  for (const { step, validation, ...figures } of logOf(out)) {
    for (const [name, value] of Object.entries(validation ?? figures)) {
      const tag = `${validation ? "validation" : "train"}/${name}`;
      logged[tag] = [...(logged[tag] ?? []), [step, Math.fround(value)]];
    }
  }
  expect([logged["train/loss"].length, logged["validation/bleu"].length]).toEqual([12, 4]);
  const folder = join(out, "tensorboard");
  expect(readdirSync(folder)).toHaveLength(2);
  expect(askPeer(context, "tensorboard_peer.py", folder)).toEqual({ accumulated: logged, stored: logged });
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../../src/backends/backend.ts";
import { openBackend } from "../../src/backends/devices.ts";
import { Layout, viewOf } from "../../src/model/layout.ts";
import { loadBuffer } from "../../src/store/buffer-file.ts";
import { run } from "../support/cli.ts";
import { scratchFolder } from "../support/folders.ts";
import { askPeer } from "../support/peers.ts";
import { PAIRS, trainSmall } from "../support/runs.ts";

test("safetensors reads the tensors that Dragoman does", async (context) => {
  const { model, settings } = await trainSmall(scratchFolder(), { steps: 2 });
  const path = join(model, "model.safetensors");
  const [backend, layout] = [await openBackend({ threads: 1 }), new Layout(settings)];
  context.onTestFinished(() => backend.dispose());
  const buffer = layout.allocate(backend);
  await loadBuffer(path, { backend, layout, buffer }, "");
  const ours = layout.slots.map((slot) => [
    slot.name,
    { shape: slot.shape, numbers: [...read(backend, viewOf(buffer, slot))] },
  ]);
  expect(askPeer(context, "safetensors_peer.py", path)).toEqual(Object.fromEntries(ours));
});

test("sentencepiece gives the ids that `dragoman tokenize` prints", async (context) => {
  const { model } = await trainSmall(scratchFolder(), { steps: 1 });
  const texts = [...PAIRS.slice(0, 50).flat(), "", "  two  spaces ", "a\ttab", "</s> 🎉 漢字 ₫", "cafe\u0301 7,300"];
  const question = { model: readFileSync(join(model, "subwords.spm"), "base64"), texts, tokenLists: [] };
  const { encoded, endToken } = askPeer(context, "sentencepiece_peer.py", question);
  const { stdout } = await run(model, "tokenize --model .", `${texts.join("\n")}\n`);
  expect(stdout).toBe(encoded.map((ids) => `${[...ids, endToken].join(" ")}\n`).join(""));
});

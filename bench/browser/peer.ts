/** Greedy search in Chromium beside transformers.js, with the same weights in 8 bits. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { formatNumber } from "../../src/base/wording.ts";
import { exportModel } from "../../src/store/export.ts";
import { openModel } from "../../src/store/open.ts";
import type { Measures } from "./in-page.ts";
import { onStage } from "./stage.ts";

const BATCHES = [16, 64];
const SINGLES = 40;
/** So many of the singles only warm a contender up. */
const WARM_UP = 10;

/** `peer` has @huggingface/transformers in node_modules and optimum in venv, and receives the converted model. */
export async function againstPeer(model: string, peer: string, lines: string[], threads: number[]): Promise<void> {
  const [marian, onnx] = [join(peer, "marian"), join(peer, "onnx")];
  if (!existsSync(marian)) await exportModel({ model, out: marian, format: "marian" });
  if (!existsSync(join(onnx, "onnx"))) {
    const script = fileURLToPath(new URL("onnx_export.py", import.meta.url));
    execFileSync(join(peer, "venv/bin/python"), [script, marian, onnx], { stdio: "inherit" });
  }
  const { source, target } = (await openModel(marian)).subwords;
  const ids = lines.map((line) => [...source.encode(line), source.endToken]);
  const tokensIn = (texts: readonly string[]): number =>
    texts.reduce((sum, text) => sum + target.encode(text).length + 1, 0);

  function rates(name: string, { milliseconds, bulkMilliseconds, outputs }: Measures<string>): [number, number] {
    const warm = milliseconds.slice(WARM_UP).reduce((a, b) => a + b);
    const alone = (1000 * tokensIn(outputs.slice(WARM_UP, SINGLES))) / warm;
    const bulk = (1000 * tokensIn(outputs)) / bulkMilliseconds;
    console.log(`    ${name}: ${formatNumber(alone)} tokens/s one at a time, ${formatNumber(bulk)} in bulk`);
    return [alone, bulk];
  }

  const transformers = join(peer, "node_modules/@huggingface/transformers/dist");
  await onStage({ marian, onnx, transformers, ort: join(peer, "node_modules/onnxruntime-web/dist") }, async (run) => {
    for (const count of threads) {
      console.log(`  Threads: ${count}; ${lines.length} sentences`);
      const job = { threads: count, beam: 1, singles: lines.slice(0, SINGLES), bulk: lines };
      const ours = await run("dragoman", { ...job, model: "/marian", split: false });
      const [alone, bulk] = rates("Dragoman", ours);
      const best = { alone: 0, bulk: 0, same: 0 };
      for (const batch of BATCHES) {
        const theirs = await run("transformers", { ...job, singles: ids.slice(0, SINGLES), bulk: ids, batch });
        const outputs = theirs.outputs.map((output) => target.decode(output));
        const found = rates(`transformers.js, batches of ${batch}`, { ...theirs, outputs });
        [best.alone, best.bulk] = [Math.max(best.alone, found[0]), Math.max(best.bulk, found[1])];
        best.same = outputs.filter((text, i) => text === ours.outputs[i]).length;
      }
      console.log(
        `    Speed: ${(alone / best.alone).toFixed(2)}x its best one at a time, and ${(bulk / best.bulk).toFixed(2)}x in bulk. ` +
          `The same translation on ${best.same} lines.`,
      );
    }
  });
}

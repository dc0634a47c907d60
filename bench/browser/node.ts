/** One model in Chromium, and in Node on both of its CPU devices, with its own search and all handling of text. */

import { Translator } from "../../src/translate/translator.ts";
import { median } from "../quantile.ts";
import { onStage } from "./stage.ts";

const SINGLES = 21;

async function inNode(model: string, device: "cpu" | "wasm", threads: number, lines: string[]): Promise<Result> {
  const translator = await Translator.load(model, { device, threads, precision: "int8" });
  await translator.translate(lines.slice(0, SINGLES));
  const started = performance.now();
  const outputs = (await translator.translate(lines)).map(({ text }) => text);
  const rate = (1000 * lines.length) / (performance.now() - started);
  console.log(`    Node, ${translator.device}: ${rate.toFixed(0)} sentences/s`);
  await translator.dispose();
  return { rate, outputs };
}

interface Result {
  readonly rate: number;
  readonly outputs: readonly string[];
}

export async function againstNode(model: string, lines: string[], threads: number[]): Promise<void> {
  await onStage({ model }, async (run) => {
    for (const count of threads) {
      console.log(`  Threads: ${count}; ${lines.length} sentences`);
      const singles = lines.slice(0, SINGLES);
      const page = await run("dragoman", { model: "/model", split: true, threads: count, singles, bulk: lines });
      const later = page.milliseconds.slice(1);
      const figures = [
        `${((1000 * lines.length) / page.bulkMilliseconds).toFixed(0)} sentences/s`,
        `loaded in ${page.loadMilliseconds.toFixed(0)} ms`,
        `the first sentence in ${page.milliseconds[0].toFixed(0)} ms`,
        `later ones in a median of ${median(later).toFixed(0)} ms and at most ${Math.max(...later).toFixed(0)} ms`,
        `the main thread's longest stall ${page.longestStall.toFixed(0)} ms`,
      ];
      console.log(`    Chromium: ${figures.join(", ")}`);
      const [wasm, native] = [await inNode(model, "wasm", count, lines), await inNode(model, "cpu", count, lines)];
      const same = ({ outputs }: Result): number => outputs.filter((text, i) => text === page.outputs[i]).length;
      console.log(
        `    WebAssembly has ${(wasm.rate / native.rate).toFixed(2)}x native speed. Chromium's translation is Node's ` +
          `on ${same(wasm)} lines with wasm, and ${same(native)} with cpu.`,
      );
    }
  });
}

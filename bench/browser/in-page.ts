/** The benchmark's half that runs in Chromium. Each contender has a fresh page. */
import type { Translator } from "../../src/browser/index.ts";

export interface Job<Item> {
  readonly threads: number;
  /** Translated one at a time. */
  readonly singles: readonly Item[];
  /** Translated together. */
  readonly bulk: readonly Item[];
  readonly beam?: number;
}

export interface Measures<Item> {
  readonly loadMilliseconds: number;
  /** Of each single, with the first, cold one. */
  readonly milliseconds: readonly number[];
  readonly bulkMilliseconds: number;
  readonly outputs: readonly Item[];
  /** The longest that a 1 ms timer waited on the main thread, so no task was longer. */
  readonly longestStall: number;
}

type Translate<Item> = (items: readonly Item[]) => Promise<Item[]>;

async function timed<Result>(work: () => Promise<Result>): Promise<[Result, number]> {
  const started = performance.now();
  return [await work(), performance.now() - started];
}

async function measure<Item>(job: Job<Item>, load: () => Promise<Translate<Item>>): Promise<Measures<Item>> {
  let [tick, longestStall] = [performance.now(), 0];
  const onTick = (): void => {
    longestStall = Math.max(longestStall, performance.now() - tick);
    tick = performance.now();
  };
  const timer = setInterval(onTick, 1);
  const [translate, loadMilliseconds] = await timed(load);
  const milliseconds: number[] = [];
  for (const item of job.singles) milliseconds.push((await timed(() => translate([item])))[1]);
  const [outputs, bulkMilliseconds] = await timed(() => translate(job.bulk));
  onTick();
  clearInterval(timer);
  return { loadMilliseconds, milliseconds, bulkMilliseconds, outputs, longestStall };
}

const served = <Module>(path: string): Promise<Module> => import(path);

export const dragoman = (job: Job<string> & { model: string; split: boolean }): Promise<Measures<string>> =>
  measure(job, async () => {
    const library = await served<{ Translator: typeof Translator }>("/dragoman/index.js");
    const translator = await library.Translator.load(job.model, { threads: job.threads });
    const options = { beam: job.beam, split: job.split };
    return async (texts) => (await translator.translate(texts, options)).map(({ text }) => text);
  });

interface Peer {
  readonly env: { backends: { onnx: { wasm: object } } };
  readonly Tensor: new (type: "int64", data: BigInt64Array, shape: number[]) => unknown;
  readonly AutoModelForSeq2SeqLM: {
    from_pretrained(
      name: string,
      options: object,
    ): Promise<{
      readonly config: { pad_token_id: number; eos_token_id: number };
      generate(options: object): Promise<{ tolist(): bigint[][] }>;
    }>;
  };
}

/** It is given ids and gives ids back, so it spends no time on subwords. Its batches are of like length. */
export const transformers = (job: Job<number[]> & { batch: number }): Promise<Measures<number[]>> =>
  measure(job, async () => {
    const { env, Tensor, AutoModelForSeq2SeqLM } = await served<Peer>("/transformers/transformers.min.js");
    Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, localModelPath: "/", useWasmCache: false });
    // Its default build also holds WebGPU, and is instrumented to wait for it.
    const wasmPaths = { mjs: "/ort/ort-wasm-simd-threaded.mjs", wasm: "/ort/ort-wasm-simd-threaded.wasm" };
    Object.assign(env.backends.onnx.wasm, { numThreads: job.threads, wasmPaths });
    const model = await AutoModelForSeq2SeqLM.from_pretrained("onnx", { dtype: "q8", device: "wasm" });
    const { pad_token_id: pad, eos_token_id: end } = model.config;

    async function generate(rows: readonly number[][]): Promise<number[][]> {
      const width = Math.max(...rows.map((row) => row.length));
      const tensor = (at: (id?: number) => number): unknown => {
        const values = rows.flatMap((row) => Array.from({ length: width }, (_, i) => BigInt(at(row[i]))));
        return new Tensor("int64", BigInt64Array.from(values), [rows.length, width]);
      };
      const inputs = { input_ids: tensor((id) => id ?? pad), attention_mask: tensor((id) => Number(id !== undefined)) };
      const output = await model.generate({ ...inputs, num_beams: 1, max_new_tokens: width + 50 });
      return output.tolist().map((row) => {
        const ids = [...row.slice(1).map(Number), end];
        return ids.slice(0, ids.indexOf(end)).filter((id) => id !== pad);
      });
    }

    return async (sources) => {
      const order = sources.map((_, i) => i).sort((a, b) => sources[a].length - sources[b].length);
      const outputs: number[][] = [];
      for (let first = 0; first < order.length; first += job.batch) {
        const members = order.slice(first, first + job.batch);
        for (const [i, ids] of (await generate(members.map((i) => sources[i]))).entries()) outputs[members[i]] = ids;
      }
      return outputs;
    };
  });

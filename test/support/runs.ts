import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { generatePairs } from "../../demo/grammar.ts";
import { DragomanError } from "../../src/base/errors.ts";
import { headerLength, PREFIX_BYTES } from "../../src/store/safetensors.ts";
import { type TrainOptions, train } from "../../src/train/train.ts";

export const PAIRS = generatePairs(300, 1);

/** A run that takes a moment, and that leaves nothing to the automatic recipe. */
export const SMALL = {
  ...{ preset: "tiny", layers: 1, dModel: 16, dFF: 32, heads: 2, vocabSize: 400 },
  ...{ steps: 40, batchTokens: 128, learningRate: 0.01, warmupSteps: 10, cooldown: 0.5, dropout: 0.1 },
  ...{ attentionDropout: 0.1, checkpointEvery: 10, averageCheckpoints: 2, validateEvery: 20, patience: 0 },
} as const;

export async function trainSmall(out: string, changes: Partial<TrainOptions> = {}) {
  const notices: string[] = [];
  const onNotice = (notice: string) => notices.push(notice);
  const result = await train({ corpus: PAIRS, pair: "en-de", out, threads: 1, onNotice, ...SMALL, ...changes });
  return { ...result, notices: notices.join("\n") };
}

/** An empty folder for all the tests of a file. */
export function suiteFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "dragoman-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export const checkpointOf = (run: string, step: number): string =>
  join(run, "checkpoints", `step-${String(step).padStart(8, "0")}`);

export const weightsOf = (folder: string): Buffer => readFileSync(join(folder, "model.safetensors"));

/** Every number in a folder's weights, in the file's order. */
export function numbersOf(folder: string): Float32Array {
  const file = weightsOf(folder);
  return new Float32Array(Uint8Array.from(file.subarray(PREFIX_BYTES + headerLength(file, file.length))).buffer);
}

export const logOf = (run: string) =>
  readFileSync(join(run, "log.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

export const stepsOf = (run: string) => logOf(run).filter((line) => "loss" in line);

/** Each file's contents, by its path in the folder. */
export function contentsOf(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "latin1")]));
}

export function changeFile(path: string, change: (bytes: Buffer) => Uint8Array | string): void {
  writeFileSync(path, change(readFileSync(path)));
}

export function changeJson(path: string, changes: object): void {
  changeFile(path, (bytes) => JSON.stringify({ ...JSON.parse(bytes.toString()), ...changes }));
}

export const flipLastBit = (bytes: Buffer): Uint8Array => bytes.with(-1, bytes[bytes.length - 1] ^ 1);

/** The one-line message with which a call is refused. */
export async function refusal(call: Promise<unknown>): Promise<string> {
  const error = await call.catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(DragomanError);
  const { message } = error as DragomanError;
  expect(message).not.toContain("\n");
  return message;
}

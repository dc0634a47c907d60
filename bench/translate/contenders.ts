/** Dragoman and CTranslate2, set up with the same weights. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { exportModel } from "../../src/store/export.ts";
import { pythonCommand } from "../programs.ts";
import { DATA_FOLDER } from "../workloads.ts";
import type { Filter } from "./filter.ts";

export interface Setup {
  /** Holds the converted models. */
  readonly folder: string;
  readonly marian: string;
  readonly threads: number;
  readonly maxLength: number;
}

export type Precision = "int8" | "float32";

/** If `marian` does not exist, it becomes a base model with random weights round a real French-English tokenizer. */
export async function convert({ folder, marian }: Setup): Promise<void> {
  if (existsSync(join(folder, "dragoman-float32"))) return;
  const tokenizer = existsSync(marian) ? [] : ["--tokenizer", join(DATA_FOLDER, "tokenizers/opus-mt-tc-big-fr-en")];
  const [python, script] = pythonCommand("ctranslate2_convert");
  execFileSync(python, [script, marian, folder, ...tokenizer], { stdio: ["ignore", "ignore", "inherit"] });
  for (const precision of ["int8", "float32"] as const) {
    await exportModel({ model: marian, out: join(folder, `dragoman-${precision}`), precision });
  }
}

/** The command line, as a user runs it. */
export function dragoman({ folder, threads, maxLength }: Setup, precision: Precision): Filter {
  const flags = `--no-split --device cpu --beam 4 --threads ${threads} --max-length ${maxLength}`.split(" ");
  const model = join(folder, `dragoman-${precision}`);
  return {
    name: "Dragoman",
    command: [process.execPath, join(PACKAGE_FOLDER, "dist/cli/main.js"), "translate", "--model", model, ...flags],
    request: (sentences) => `${sentences.join("\n")}\n`,
  };
}

/** By default CTranslate2 takes MKL on Intel's processors alone. Only with MKL can it pack weights ahead. */
const LIBRARIES: Record<string, Record<string, string>> = {
  oneDNN: { CT2_USE_MKL: "0" },
  "MKL, packed": { CT2_USE_MKL: "1", CT2_PACKED_GEMM: "1" },
};

/** With each library, and with a batch for each core or all cores in each op. */
export function ctranslate2(
  { folder, marian, threads, maxLength }: Setup,
  precision: Precision,
  batch: number,
): Filter[] {
  return Object.entries(LIBRARIES).flatMap(([library, environment]) =>
    [threads, 1].map((workers) => ({
      name: `CTranslate2 (${library}, ${workers} x ${threads / workers} threads, batches of ${batch})`,
      command: [
        ...pythonCommand("ctranslate2_lines"),
        ...[join(folder, `ctranslate2-${precision}`), marian, precision],
        ...[workers, threads / workers, batch, maxLength].map(String),
      ],
      environment,
      request: (sentences: readonly string[]) => `${JSON.stringify(sentences)}\n`,
    })),
  );
}

/** Dragoman and CTranslate2, set up with the same weights. */
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { pythonCommand } from "../programs.ts";
import { DATA_FOLDER } from "../workloads.ts";
import type { Filter } from "./filter.ts";

export interface Setup {
  /** Holds the converted models. */
  readonly folder: string;
  /** A Marian or T5 folder. */
  readonly model: string;
  /** For T5. */
  readonly target?: string;
  readonly threads: number;
  readonly beam: number;
  /** Whether Dragoman's handling of text is on. */
  readonly split: boolean;
  /** Only for random weights. */
  readonly maxLength?: number;
}

export type Precision = "int8" | "float32";

/** If `model` does not exist, it becomes a base model with random weights round a real French-English tokenizer. */
export function convert({ folder, model }: Setup): void {
  if (existsSync(join(folder, "ctranslate2-float32"))) return;
  const tokenizer = existsSync(model) ? [] : ["--tokenizer", join(DATA_FOLDER, "tokenizers/opus-mt-tc-big-fr-en")];
  const [python, script] = pythonCommand("ctranslate2_convert");
  execFileSync(python, [script, model, folder, ...tokenizer], { stdio: ["ignore", "ignore", "inherit"] });
}

/** The command line, as a user runs it. */
export function dragoman(
  { model, target, threads, beam, split, maxLength }: Setup,
  precision: Precision,
  shortlist?: string,
): Filter {
  const flags = [
    ...`--device cpu --beam ${beam} --threads ${threads} --precision ${precision}`.split(" "),
    ...(shortlist ? ["--shortlist", shortlist] : []),
    ...(split ? [] : ["--no-split"]),
    ...(target ? ["--target", target] : []),
    ...(maxLength ? ["--max-length", String(maxLength)] : []),
  ];
  return {
    name: shortlist ? "Dragoman, with the shortlist" : "Dragoman",
    command: [process.execPath, join(PACKAGE_FOLDER, "dist/cli/main.js"), "translate", "--model", model, ...flags],
    request: (sentences) => `${sentences.join("\n")}\n`,
  };
}

function prefixOf({ model, target }: Setup): string {
  const { task_specific_params: tasks } = JSON.parse(readFileSync(join(model, "config.json"), "utf8"));
  return tasks?.[`translation_en_to_${target}`]?.prefix ?? "";
}

/** By default CTranslate2 takes MKL on Intel's processors alone. Only with MKL can it pack weights ahead. */
const LIBRARIES: Record<string, Record<string, string>> = {
  oneDNN: { CT2_USE_MKL: "0" },
  "MKL, packed": { CT2_USE_MKL: "1", CT2_PACKED_GEMM: "1" },
};

/** With each library, and with a batch for each core or all cores in each op. */
export function ctranslate2(setup: Setup, precision: Precision, batch: number): Filter[] {
  const { folder, model, threads, beam, maxLength = 256 } = setup;
  return Object.entries(LIBRARIES).flatMap(([library, environment]) =>
    [threads, 1].map((workers) => ({
      name: `CTranslate2 (${library}, ${workers} x ${threads / workers} threads, batches of ${batch})`,
      command: [
        ...pythonCommand("ctranslate2_lines"),
        ...[join(folder, `ctranslate2-${precision}`), model, precision, prefixOf(setup)],
        ...[workers, threads / workers, batch, maxLength, beam].map(String),
      ],
      environment,
      request: (sentences: readonly string[]) => `${JSON.stringify(sentences)}\n`,
    })),
  );
}

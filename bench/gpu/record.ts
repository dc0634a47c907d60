import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Options } from "./options.ts";

/** Adds a line to results.jsonl at once, since the machine may be taken away at any moment. */
export function record({ out }: Options, entry: object): void {
  appendFileSync(join(out, "results.jsonl"), `${JSON.stringify({ date: new Date().toISOString(), ...entry })}\n`);
}

/**
 * What earlier runs found in files that needed no work, kept in the cache folder. Parsing a site's pages takes far
 * longer than hashing them. Without it a run is only slower.
 */
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { cacheFolder } from "../backends/sources.ts";
import { writeOutput } from "../files/output.ts";
import { hashOf } from "./plan.ts";
import type { Finding } from "./report.ts";

type Verdict = readonly [stamp: string, findings: readonly Finding[]];

/** A hash of all that a verdict depends on. */
export function stampOf(parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length} `).update(part);
  return hash.digest("base64url");
}

export class Verdicts {
  private isChanged = false;

  private constructor(
    private readonly path: string,
    private readonly byName: Map<string, Verdict>,
  ) {}

  static async open(lockPath: string): Promise<Verdicts> {
    const path = join(cacheFolder(), "localize", `${hashOf(resolve(lockPath))}.json`);
    const read = async (): Promise<Map<string, Verdict>> => new Map(JSON.parse(await readFile(path, "utf8")));
    return new Verdicts(path, await read().catch(() => new Map()));
  }

  get(name: string, stamp: string): readonly Finding[] | undefined {
    const [known, findings] = this.byName.get(name) ?? [];
    return known === stamp ? findings : undefined;
  }

  set(name: string, stamp: string, findings: readonly Finding[]): void {
    this.byName.set(name, [stamp, findings]);
    this.isChanged = true;
  }

  async save(): Promise<void> {
    if (this.isChanged)
      await writeOutput(this.path, (write) => write(JSON.stringify([...this.byName]))).catch(() => {});
  }
}

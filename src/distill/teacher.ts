/** The model whose translations the student learns. It is loaded only if there is work for it. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { explained } from "../files/bytes.ts";
import { statOf } from "../files/output.ts";
import { SHORTLIST_FILE } from "../store/stored-model.ts";
import { Translator } from "../translate/translator.ts";
import type { Job } from "./job.ts";

/** Training changes all the weights, so the start of a file tells it from another. */
const SAMPLED_BYTES = 2 ** 20;

export class Teacher {
  readonly name: string;
  private loaded?: Translator;

  constructor(private readonly job: Job) {
    const { teacher } = job.options;
    this.name = typeof teacher === "string" ? teacher : "a translator of the program's own";
  }

  /** Refuses one that lacks the languages. */
  async open(): Promise<Pick<Translator, "translate">> {
    const { languages, notify: onNotice } = this.job;
    const { teacher, device, threads, signal } = this.job.options;
    if (typeof teacher !== "string") {
      await teacher.translate([""], { ...languages, signal });
      return teacher;
    }
    this.loaded ??= await Translator.load(teacher, { ...languages, device, threads, signal, onNotice });
    return this.loaded;
  }

  /** Frees its memory for the training. */
  async close(): Promise<void> {
    await this.loaded?.dispose();
    this.loaded = undefined;
  }

  /** Of a folder's weights: it may have been moved, or trained again in its place. */
  async fingerprint(): Promise<string | undefined> {
    const { teacher } = this.job.options;
    if (typeof teacher !== "string" || !(await statOf(teacher))?.isDirectory()) return undefined;
    const hash = createHash("sha256");
    try {
      for (const name of (await readdir(teacher)).sort()) {
        if (!/\.(safetensors|bin)(\.gz)?$/.test(name) || name === SHORTLIST_FILE) continue;
        for await (const chunk of createReadStream(join(teacher, name), { end: SAMPLED_BYTES })) hash.update(chunk);
      }
    } catch (error) {
      throw explained(error, teacher);
    }
    return hash.digest("hex");
  }
}

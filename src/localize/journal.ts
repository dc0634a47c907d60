/** What the model has translated in a run, kept until the run ends so that the next can go on. It also keeps a second run out. */
import { closeSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { DragomanError } from "../base/errors.ts";
import { writeFailure } from "../files/atomic.ts";
import { tryLock } from "../files/lock.ts";
import type { RichTranslation } from "../text/translation.ts";

export class Journal {
  private readonly translations = new Map<string, RichTranslation>();

  private constructor(
    private readonly path: string,
    private readonly descriptor: number,
  ) {
    for (const line of readFileSync(descriptor, "utf8").split("\n")) {
      try {
        const [identity, translation] = JSON.parse(line);
        this.translations.set(identity, translation);
      } catch {
        // A run was killed in the middle of this line.
      }
    }
  }

  static async open(path: string): Promise<Journal> {
    const lock = await tryLock(path).catch((error: unknown) => Promise.reject(writeFailure(path, error)));
    if (!lock) throw new DragomanError(`Another run of localize holds ${path}. Wait until it has ended.`);
    return new Journal(path, lock.descriptor);
  }

  get(identity: string): RichTranslation | undefined {
    return this.translations.get(identity);
  }

  add(entries: readonly (readonly [identity: string, translation: RichTranslation])[]): void {
    for (const [identity, translation] of entries) this.translations.set(identity, translation);
    try {
      writeFileSync(this.descriptor, entries.map((entry) => `\n${JSON.stringify(entry)}`).join(""));
    } catch (error) {
      throw writeFailure(this.path, error);
    }
  }

  close({ isFinished }: { readonly isFinished: boolean }): void {
    const remove = (): void => rmSync(this.path, { force: true });
    const goes = isFinished || this.translations.size === 0;
    // Windows removes no open file. Elsewhere, one that is closed first may be another run's by then.
    if (goes && process.platform !== "win32") remove();
    closeSync(this.descriptor);
    if (goes && process.platform === "win32") remove();
  }
}

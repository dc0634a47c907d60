/** tensorboard/: the numbers of log.jsonl as event files, with one event for each line. */
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "../../base/arguments.ts";
import { writeFailure } from "../../files/atomic.ts";
import { opening, type Scalar, scalarsRecord, wallTimeAt } from "./event-records.ts";

/** TensorBoard reads the files that have "tfevents" in their names, in the order of the names. */
const nameOf = (number: number): string => `events.out.tfevents.${String(number).padStart(6, "0")}.dragoman`;
const NAME = /^events\.out\.tfevents\.(\d+)\.dragoman$/;

interface Entry {
  readonly step: number;
  readonly scalars: readonly Scalar[];
}

/** The log has null for a number that is not finite. */
function scalarsIn(value: unknown, tag: string): Scalar[] {
  if (value === null || typeof value === "number") return [[tag, value ?? Number.NaN]];
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    scalarsIn(inner, key === "directions" ? tag : `${tag}/${key}`),
  );
}

/** None for a line that a power cut has damaged. */
function entryIn(line: string): Entry | undefined {
  try {
    const { step, validation, ...others } = JSON.parse(line);
    const scalars = [...scalarsIn(others, "train"), ...scalarsIn(validation, "validation")];
    return Number.isSafeInteger(step) ? { step, scalars } : undefined;
  } catch {
    return undefined;
  }
}

/** Each process writes a file of its own, since a TensorBoard that is watching never goes back in one. */
export class EventFiles {
  private readonly folder: string;
  private number = 1;
  private isOpen = false;
  private lastStep = -1;

  /** Makes the files agree with the log so far: cuts off what it lacks, and adds what they lack. */
  constructor(run: string, log: string) {
    this.folder = join(run, "tensorboard");
    const lines = log.split("\n");
    let kept = 0;
    this.writing(() => {
      const names = existsSync(this.folder) ? readdirSync(this.folder).filter((name) => NAME.test(name)) : [];
      for (const name of names.sort()) {
        kept = this.keepAgreeing(join(this.folder, name), lines, kept);
        this.number = Number(NAME.exec(name)?.[1]) + 1;
      }
    });
    for (const line of lines.slice(kept)) this.add(line);
  }

  /** A line as the log has it. */
  add(line: string): void {
    const entry = entryIn(line);
    if (!entry) return;
    const now = Date.now() / 1000;
    const records = [scalarsRecord(now, entry.step, entry.scalars)];
    if (!this.isOpen) records.unshift(opening(now, this.lastStep + 1));
    this.writing(() => {
      // People clear TensorBoard's folders while they train. The next resume writes all again.
      mkdirSync(this.folder, { recursive: true });
      appendFileSync(join(this.folder, nameOf(this.number)), Buffer.concat(records));
    });
    this.isOpen = true;
  }

  /** Keeps as much of a file as holds the lines from `first` on, and gives the first that it does not. */
  private keepAgreeing(path: string, lines: readonly string[], first: number): number {
    const bytes = readFileSync(path);
    let [end, next] = [0, first];
    const goesOnWith = (expected: Buffer): boolean => {
      const agrees = expected.equals(bytes.subarray(end, end + expected.length));
      if (agrees) end += expected.length;
      return agrees;
    };
    if (goesOnWith(opening(wallTimeAt(bytes, 0), this.lastStep + 1))) {
      for (; next < lines.length; next++) {
        const entry = entryIn(lines[next]);
        if (entry && !goesOnWith(scalarsRecord(wallTimeAt(bytes, end), entry.step, entry.scalars))) break;
        this.lastStep = entry?.step ?? this.lastStep;
      }
    }
    if (end === 0) rmSync(path);
    else if (end < bytes.length) truncateSync(path, end);
    return next;
  }

  private writing(change: () => void): void {
    try {
      change();
    } catch (error) {
      throw writeFailure(this.folder, error);
    }
  }
}

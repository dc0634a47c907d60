import { existsSync, readdirSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Matrix } from "../backends/matrix.ts";
import { DragomanError } from "../errors.ts";
import { createAtomically, writeDurably } from "../files/atomic.ts";
import { jsonText } from "../files/json.ts";
import { type DeviceBuffer, loadBuffer, saveBuffer } from "../store/buffer-file.ts";
import { RUN_FORMAT, readVersioned } from "../store/format.ts";
import { WEIGHTS_FILE } from "../store/model-folder.ts";
import { validated } from "../validate.ts";
import type { Learner } from "./learner.ts";
import { type RunState, stateSchema } from "./state.ts";

const STATE_FILE = "state.json";
const MOMENT_FILES = { mean: "adam-mean.safetensors", variance: "adam-variance.safetensors" } as const;
const BUFFER_FILES = Object.entries({ weights: WEIGHTS_FILE, ...MOMENT_FILES }) as [keyof Learner["buffers"], string][];

/** Two, so that there is one to fall back on. */
const RESUMABLE = 2;
const REMEDY = "It cannot be used.";

const checkpointFolder = (run: string): string => join(run, "checkpoints");

/** The steps that a run has checkpoints of, in order. */
export function savedSteps(run: string): number[] {
  const names = existsSync(checkpointFolder(run)) ? readdirSync(checkpointFolder(run)) : [];
  return names.flatMap((name) => /^step-(\d+)$/.exec(name)?.slice(1).map(Number) ?? []).sort((a, b) => a - b);
}

/** Moves a learner's state to and from its run's folder. */
export class Checkpoints {
  constructor(
    private readonly run: string,
    private readonly learner: Learner,
  ) {}

  async save(state: RunState): Promise<void> {
    // One that is already there was damaged, or the run would have resumed from it.
    await this.remove(state.step);
    await createAtomically(this.folderOf(state.step), async (folder) => {
      await mkdir(folder, { recursive: true });
      for (const [name, file] of BUFFER_FILES)
        await saveBuffer(join(folder, file), this.at(this.learner.buffers[name]));
      await writeDurably(join(folder, STATE_FILE), jsonText(state));
    });
  }

  /** Makes the learner's present weights those of the run's model. */
  publish(): Promise<void> {
    return createAtomically(join(this.run, WEIGHTS_FILE), (file) =>
      saveBuffer(file, this.at(this.learner.buffers.weights)),
    );
  }

  /** Loads the newest checkpoint that is whole. */
  async restore(notify: (message: string) => void): Promise<RunState> {
    const faults: string[] = [];
    for (const step of savedSteps(this.run).reverse()) {
      try {
        const folder = this.folderOf(step);
        const path = join(folder, STATE_FILE);
        const state = validated(stateSchema, await readVersioned(path, RUN_FORMAT, REMEDY), path);
        if (state.step !== step) throw new DragomanError(`${path} is that of step ${state.step}. ${REMEDY}`);
        for (const [name, file] of BUFFER_FILES) {
          await loadBuffer(join(folder, file), this.at(this.learner.buffers[name]), REMEDY);
        }
        for (const fault of faults) notify(fault);
        return state;
      } catch (error) {
        if (!(error instanceof DragomanError)) throw error;
        faults.push(error.message);
      }
    }
    throw new DragomanError(`${faults[0]} No older checkpoint is whole either. Train again in another folder.`);
  }

  /** Takes back the newest checkpoint, and its weights as the run's model. Returns the step before it, or 0. */
  async withdraw(step: number, notify: (message: string) => void): Promise<number> {
    await rm(join(this.run, WEIGHTS_FILE), { force: true });
    await this.remove(step);
    if (savedSteps(this.run).length === 0) return 0;
    const before = await this.restore(notify);
    await this.publish();
    return before.step;
  }

  /** Sets the learner's weights to the mean of these checkpoints'. */
  async loadAverage(steps: readonly number[]): Promise<void> {
    const { backend, buffers } = this.learner;
    try {
      for (const [i, step] of steps.entries()) {
        // The gradients are all 0 between steps, so their buffer can be borrowed.
        await loadBuffer(join(this.folderOf(step), WEIGHTS_FILE), this.at(buffers.gradients), REMEDY);
        backend.kernels.blend(buffers.weights, i / (i + 1), buffers.gradients, 1 / (i + 1));
      }
    } finally {
      backend.kernels.fill(buffers.gradients, 0);
    }
  }

  /** Up to `step`, keeps the newest checkpoints whole, and the weights of those `wanted`. */
  async prune(step: number, wanted: readonly number[]): Promise<void> {
    const steps = savedSteps(this.run).filter((saved) => saved <= step);
    for (const old of steps.slice(0, -RESUMABLE)) {
      if (!wanted.includes(old)) await this.remove(old);
      else for (const file of Object.values(MOMENT_FILES)) await rm(join(this.folderOf(old), file), { force: true });
    }
  }

  private remove(step: number): Promise<void> {
    return rm(this.folderOf(step), { recursive: true, force: true });
  }

  private folderOf(step: number): string {
    return join(checkpointFolder(this.run), `step-${String(step).padStart(8, "0")}`);
  }

  private at(buffer: Matrix): DeviceBuffer {
    return { backend: this.learner.backend, layout: this.learner.layout, buffer };
  }
}

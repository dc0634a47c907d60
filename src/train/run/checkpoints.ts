import { existsSync, readdirSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Matrix } from "../../backends/matrix.ts";
import { DragomanError } from "../../base/errors.ts";
import { createAtomically, UNFINISHED, writeDurably, writeFailure } from "../../files/atomic.ts";
import { blendBuffers, clear } from "../../model/buffers.ts";
import { type DeviceBuffer, loadBuffer, saveBuffer } from "../../store/buffer-file.ts";
import { WEIGHTS_FILE } from "../../store/model-folder.ts";
import type { Learner } from "../step/learner.ts";
import { type RunState, readState, stateText } from "./state.ts";

const STATE_FILE = "state.json";
const USUAL_FILES: Readonly<Record<string, string>> = {
  weights: WEIGHTS_FILE,
  mean: "adam-mean.safetensors",
  variance: "adam-variance.safetensors",
};
const REMEDY = "It cannot be used.";

export const checkpointFolder = (run: string): string => join(run, "checkpoints");

const namesIn = (run: string): string[] =>
  existsSync(checkpointFolder(run)) ? readdirSync(checkpointFolder(run)) : [];

/** The steps that a run has checkpoints of, in order. */
export function savedSteps(run: string): number[] {
  return namesIn(run)
    .flatMap((name) => /^step-(\d+)$/.exec(name)?.slice(1).map(Number) ?? [])
    .sort((a, b) => a - b);
}

function discard(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true }).catch((error: unknown) => {
    throw writeFailure(path, error);
  });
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
    for (const name of namesIn(this.run))
      if (name.endsWith(UNFINISHED)) await discard(join(checkpointFolder(this.run), name));
    await createAtomically(this.folderOf(state.step), async (folder) => {
      await mkdir(folder, { recursive: true });
      for (const [file, buffer] of this.files()) await saveBuffer(join(folder, file), this.at(buffer));
      await writeDurably(join(folder, STATE_FILE), stateText(state));
    });
  }

  /** Makes the learner's present weights those of the run's model. */
  publish(): Promise<void> {
    return createAtomically(join(this.run, WEIGHTS_FILE), (file) =>
      saveBuffer(file, this.at(this.learner.buffers.weights)),
    );
  }

  /** Leaves the run without a model. */
  unpublish(): Promise<void> {
    return discard(join(this.run, WEIGHTS_FILE));
  }

  /** Loads the newest checkpoint that is whole. */
  async restore(notify: (message: string) => void): Promise<RunState> {
    const faults: string[] = [];
    for (const step of savedSteps(this.run).reverse()) {
      try {
        const folder = this.folderOf(step);
        const path = join(folder, STATE_FILE);
        const state = await readState(path, REMEDY);
        if (state.step !== step) throw new DragomanError(`${path} is that of step ${state.step}. ${REMEDY}`);
        for (const [file, buffer] of this.files()) await loadBuffer(join(folder, file), this.at(buffer), REMEDY);
        for (const fault of faults) notify(fault);
        return state;
      } catch (error) {
        if (!(error instanceof DragomanError)) throw error;
        faults.push(error.message);
      }
    }
    throw new DragomanError(`${faults[0]} No older checkpoint is whole either. Train again in another folder.`);
  }

  /** Sets the learner's weights to the mean of these checkpoints'. */
  loadAverage(steps: readonly number[]): Promise<void> {
    return this.loadMeanOf(steps.map((step) => this.folderOf(step)));
  }

  /** Sets the learner's weights to those of the run's model. */
  loadPublished(): Promise<void> {
    return this.loadMeanOf([this.run]);
  }

  /** Of the checkpoints before `step`, keeps `previous` whole to fall back on, and the weights of those `wanted`. */
  async prune(step: number, previous: number, wanted: readonly number[]): Promise<void> {
    const others = this.files().filter(([file]) => file !== WEIGHTS_FILE);
    for (const old of savedSteps(this.run).filter((saved) => saved < step && saved !== previous)) {
      if (!wanted.includes(old)) await this.remove(old);
      else for (const [file] of others) await discard(join(this.folderOf(old), file));
    }
  }

  remove(step: number): Promise<void> {
    return discard(this.folderOf(step));
  }

  private async loadMeanOf(folders: readonly string[]): Promise<void> {
    const { backend, buffers } = this.learner;
    try {
      for (const [i, folder] of folders.entries()) {
        // The gradients are all 0 between steps, so their buffer can be borrowed.
        await loadBuffer(join(folder, WEIGHTS_FILE), this.at(buffers.gradients), REMEDY);
        blendBuffers(backend, buffers.weights, i / (i + 1), buffers.gradients, 1 / (i + 1));
      }
    } finally {
      clear(backend, buffers.gradients);
    }
  }

  /** Whatever buffers the learner keeps from one step to the next, each with the name of its file. */
  private files(): [file: string, buffer: Matrix][] {
    const kept = Object.entries<Matrix | undefined>(this.learner.buffers).filter(([name]) => name !== "gradients");
    return kept.flatMap(([name, buffer]) => (buffer ? [[USUAL_FILES[name] ?? `${name}.safetensors`, buffer]] : []));
  }

  private folderOf(step: number): string {
    return join(checkpointFolder(this.run), `step-${String(step).padStart(8, "0")}`);
  }

  private at(buffer: Matrix): DeviceBuffer {
    return { backend: this.learner.backend, layout: this.learner.layout, buffer };
  }
}

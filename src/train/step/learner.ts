import { allocateMatrix, type Backend, OutOfMemory, read, readLater } from "../../backends/backend.ts";
import { columnsOf, type Matrix, rowsOf } from "../../backends/matrix.ts";
import { DragomanError } from "../../base/errors.ts";
import { giveWay } from "../../base/pacing.ts";
import { keyOf } from "../../base/random.ts";
import { counted } from "../../base/wording.ts";
import type { Collective } from "../../collective/collective.ts";
import { clear } from "../../model/buffers.ts";
import type { ModelConfig } from "../../model/config.ts";
import { Layout } from "../../model/layout.ts";
import { type Example, teacherForcedLosses, withFiller } from "../../model/loss.ts";
import { checkRoom } from "../../model/room.ts";
import { Transformer } from "../../model/transformer.ts";
import { Arena } from "../../ops/arena.ts";
import { gradientOf, Pass } from "../../ops/pass.ts";
import { inParts, shareOf, targetTokensOf } from "../data/batches.ts";
import { GradientSums } from "./gradient-sums.ts";
import { type Objective, smoothedCrossEntropy } from "./objective.ts";
import { type Buffers, Optimizer, type OptimizerSettings } from "./optimizer.ts";

export interface LearnerSettings extends OptimizerSettings {
  readonly labelSmoothing: number;
  /** By default, what suits the device. */
  readonly microBatchTokens?: number;
  readonly seed: number;
}

export interface LearnerOptions {
  /** By default, the paper's. */
  readonly objective?: Objective;
  /** Sums the gradients of several ranks. */
  readonly collective?: Collective;
  readonly notify?: (message: string) => void;
}

export interface StepResult {
  /** The objective's loss for each target token. */
  readonly loss: number;
  readonly gradientNorm: number;
  readonly targetTokens: number;
}

/** A model with its gradients and Adam's state. Its memory lasts as long as the backend. */
export class Learner {
  readonly layout: Layout;
  readonly model: Transformer;
  readonly buffers: Buffers;
  private readonly objective: Objective;
  private readonly optimizer: Optimizer;
  private readonly arena: Arena;
  /** [1, 3]: the objective's summed loss, the summed -log p, and the gradient's squared norm. */
  private readonly totals: Matrix;
  private readonly sums?: GradientSums;
  private partTokens: number;
  /** Until one step has shown how much memory a pass takes, it may have to be started again. */
  private hasStepped = false;

  /** The weights start as zeros: initialize or load them. */
  constructor(
    readonly backend: Backend,
    private readonly settings: ModelConfig & LearnerSettings,
    private readonly options: LearnerOptions = {},
  ) {
    if (backend.packed?.type === "int8")
      throw new DragomanError("int8 only translates. Train in float32, bfloat16 or int16.");
    this.objective = options.objective ?? smoothedCrossEntropy(settings.labelSmoothing);
    this.partTokens = settings.microBatchTokens ?? backend.sizes.passTokens;
    checkRoom(settings, "training", backend.memoryBytes);
    this.layout = new Layout(settings);
    const [weights, gradients, mean, variance] = Array.from({ length: 4 }, () => this.layout.allocate(backend));
    this.buffers = { weights, gradients, mean, variance };
    this.model = new Transformer(backend, settings, this.layout.tree(backend, weights, gradients));
    this.optimizer = new Optimizer(backend, this.layout, this.buffers, settings);
    this.arena = new Arena(backend);
    this.totals = allocateMatrix(backend, 1, 3);
    this.sums = options.collective && new GradientSums(options.collective, this.layout, gradients);
  }

  /** One update. If the signal stops it, nothing changes. If the gradient is not finite, the weights only decay. */
  async step(batch: readonly Example[], step: number, rate: number, signal?: AbortSignal): Promise<StepResult> {
    return (await this.queueStep(batch, step, rate, signal))();
  }

  /** The same, but a GPU may still be at work when it returns. Only the function that it gives waits. */
  async queueStep(
    batch: readonly Example[],
    step: number,
    rate: number,
    signal?: AbortSignal,
  ): Promise<() => StepResult> {
    await this.addGradients(batch, step, signal);
    this.freezeStartToken();
    this.optimizer.update(step, rate, columnsOf(this.totals, 2, 1));
    const totals = readLater(this.backend, this.totals);
    const targetTokens = targetTokensOf(batch);
    return () => {
      const [loss, , squares] = totals();
      return { loss: loss / targetTokens, gradientNorm: Math.sqrt(squares), targetTokens };
    };
  }

  /**
   * Adds the gradient of the batch's mean loss, a micro-batch at a time, so that memory does not grow with the batch.
   * Each rank works on its share, and all end with the whole gradient.
   */
  async addGradients(batch: readonly Example[], step: number, signal?: AbortSignal): Promise<void> {
    const { seed } = this.settings;
    const gradientScale = 1 / targetTokensOf(batch);
    const { sums } = this;
    const { rank, size } = this.options.collective ?? { rank: 0, size: 1 };
    await this.sumLosses(shareOf(batch, rank, size), signal, (examples, part, isLast) => {
      const pass = new Pass(this.arena, keyOf(seed, step, part * size + rank));
      const overlaps = isLast && sums?.overlaps && this.hasStepped;
      if (overlaps) pass.onGradient = (gradient) => sums.reached(gradient);
      // A unit's kernels are held back, so sums could not go between them.
      this.addLosses(examples, !overlaps, (these) => {
        const losses = this.objective(this.model, pass, these, gradientScale);
        pass.backward();
        return losses;
      });
    });
    sums?.finish(columnsOf(this.totals, 0, 2));
    this.hasStepped = true;
  }

  /** The mean of -log p(token), with no dropout and no smoothing: the logarithm of the perplexity. */
  async crossEntropy(examples: readonly Example[], signal?: AbortSignal): Promise<number> {
    await this.sumLosses(examples, signal, (part) =>
      this.addLosses(part, true, (these) =>
        teacherForcedLosses(this.model, new Pass(this.arena), these, { smoothing: 0 }),
      ),
    );
    return read(this.backend, this.totals)[1] / targetTokensOf(examples);
  }

  /** With tied weights the output layer would move its row, and CTranslate2 takes that row to be zeros. */
  private freezeStartToken(): void {
    const { startToken, learnStartToken } = this.model.architecture;
    if (startToken === undefined || learnStartToken) return;
    this.backend.kernels.fill(rowsOf(gradientOf(this.model.weights.embedding), startToken, 1), 0);
  }

  private addLosses(
    examples: readonly Example[],
    asOneUnit: boolean,
    lossesOf: (examples: readonly Example[]) => Matrix,
  ): void {
    const { kernels, asUnit, together } = this.backend;
    const run = (these: readonly Example[]): void =>
      kernels.addColumnSums(columnsOf(this.totals, 0, 2), lossesOf(these));
    if (asUnit && asOneUnit) asUnit(() => run(withFiller(examples, this.settings.maxPositions)));
    else if (together && asOneUnit) together(() => run(examples));
    else run(examples);
  }

  /** A failure leaves no gradient behind. If the device runs out of memory, it starts again with smaller parts. */
  private async sumLosses(
    examples: readonly Example[],
    signal: AbortSignal | undefined,
    runPart: (examples: readonly Example[], part: number, isLast: boolean) => void,
  ): Promise<void> {
    const { kernels } = this.backend;
    const parts = inParts(examples, this.partTokens);
    this.model.weights.refresh();
    kernels.fill(this.totals, 0);
    try {
      for (const [index, part] of parts.entries()) {
        await giveWay(signal);
        this.arena.reset();
        runPart(part, index, index === parts.length - 1);
      }
    } catch (error) {
      clear(this.backend, this.buffers.gradients);
      const canShrink = parts.length < examples.length && this.partTokens > 1 && !this.sums?.hasBegun;
      if (!(error instanceof OutOfMemory && canShrink)) throw error;
      this.arena.dispose();
      this.partTokens = Math.ceil(Math.min(this.partTokens, targetTokensOf(examples)) / 2);
      this.options.notify?.(
        `The device ran out of memory, so batches now go through ${counted(this.partTokens, "token")} at a time.`,
      );
      await this.sumLosses(examples, signal, runPart);
    }
  }
}

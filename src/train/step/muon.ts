/**
 * Muon (Jordan et al., 2024), for the layers' matrices. A matrix moves along its gradient's momentum with all singular
 * values brought near 1, so that rare directions are learned as fast as common ones.
 */
import { allocateMatrix, type Backend, read } from "../../backends/backend.ts";
import { columnsOf, type Matrix, matrixWithin } from "../../backends/matrix.ts";
import { type Slot, viewOf } from "../../model/layout.ts";
import type { Buffers } from "./optimizer.ts";

const MOMENTUM = 0.95;
/** Each round maps a singular value s to A s + B s^3 + C s^5. Five take those from 0.002 to 1 to between 0.68 and 1.2. */
const [A, B, C] = [3.4445, -4.775, 2.0315];
const ROUNDS = 5;
/** The root mean square of an update at a rate of 1. It is about Adam's, so one rate serves both (Liu et al., 2025). */
const UPDATE_SIZE = 0.2;
/**
 * A matrix with no gradient, as behind dead units, rests once its momentum has faded to this. Far below it, most squares
 * underflow, the norm comes out too small, and the rounds diverge.
 */
const LEAST_LENGTH = 1e-12;

const shorterSide = ({ shape }: Slot): number => Math.min(...shape);

export class Muon {
  /** [1, slots] */
  private readonly squaredNorms: Matrix;
  /** Two of each, as vectors: with room for any slot, and for the square of its shorter side. */
  private readonly oblongs: Matrix[];
  private readonly squares: Matrix[];

  /** The momentum is kept where Adam would keep its mean. */
  constructor(
    private readonly backend: Backend,
    private readonly slots: readonly Slot[],
    private readonly buffers: Buffers,
  ) {
    const roomFor = (counts: number[]): Matrix[] =>
      [0, 1].map(() => allocateMatrix(backend, 1, Math.max(...counts), backend.working));
    this.squaredNorms = allocateMatrix(backend, 1, slots.length);
    this.oblongs = roomFor(slots.map(({ count }) => count));
    this.squares = roomFor(slots.map((slot) => shorterSide(slot) ** 2));
  }

  /** Like the kernel `adam`, but it waits for the device. */
  update(rate: number, squaredNorm: Matrix, clipNorm: number): void {
    const norm = Math.sqrt(read(this.backend, squaredNorm)[0]);
    if (Number.isFinite(norm)) {
      const lengths = this.addMomentum(norm > clipNorm ? clipNorm / norm : 1);
      for (const [i, slot] of this.slots.entries()) if (lengths[i] > LEAST_LENGTH) this.move(slot, lengths[i], rate);
    }
    for (const slot of this.slots) this.backend.kernels.fill(viewOf(this.buffers.gradients, slot), 0);
  }

  /** Replaces each gradient by its momentum, in Nesterov's form, and gives their Frobenius norms. */
  private addMomentum(clipping: number): number[] {
    const { kernels } = this.backend;
    const share = (1 - MOMENTUM) * clipping;
    for (const [i, slot] of this.slots.entries()) {
      const [gradient, mean] = [viewOf(this.buffers.gradients, slot), viewOf(this.buffers.mean, slot)];
      kernels.blend(mean, MOMENTUM, gradient, share);
      kernels.blend(gradient, share, mean, MOMENTUM);
      kernels.sumOfSquares(
        columnsOf(this.squaredNorms, i, 1),
        columnsOf(this.buffers.gradients, slot.offset, slot.count),
      );
    }
    return Array.from(read(this.backend, this.squaredNorms), Math.sqrt);
  }

  /** By Newton and Schulz's iteration, X = A X + (B G + C G^2) X, where G = X X^T along the shorter side. */
  private move(slot: Slot, length: number, rate: number): void {
    const { kernels } = this.backend;
    const [[rows, columns], side] = [slot.shape, shorterSide(slot)];
    const isWide = rows === side;
    const [gram, polynomial] = this.squares.map((room) => matrixWithin(room, 0, side, side));
    let [x, next] = this.oblongs.map((room) => matrixWithin(room, 0, rows, columns));
    kernels.blend(x, 0, viewOf(this.buffers.gradients, slot), 1 / length);
    for (let round = 0; round < ROUNDS; round++) {
      kernels.multiply({ a: x, transposeA: !isWide, b: x, transposeB: isWide, out: gram });
      kernels.multiply({ a: gram, b: gram, out: polynomial });
      kernels.blend(polynomial, C, gram, B);
      kernels.multiply(isWide ? { a: polynomial, b: x, out: next } : { a: x, b: polynomial, out: next });
      kernels.blend(next, 1, x, A);
      [x, next] = [next, x];
    }
    kernels.blend(viewOf(this.buffers.weights, slot), 1, x, -rate * UPDATE_SIZE * Math.sqrt(Math.max(rows, columns)));
  }
}

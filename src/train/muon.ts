/**
 * Muon (Jordan et al., 2024) moves a matrix along its momentum with all singular values made about equal, so that rare
 * directions are learned as fast as common ones.
 */
import { allocateMatrix, type Backend } from "../backends/backend.ts";
import { type Matrix, matrixWithin } from "../backends/matrix.ts";

/** Each round takes a singular value s to a s + b s^3 + c s^5. Five take any from 0.002 to 1 to between 0.68 and 1.21. */
const [A, B, C] = [3.4445, -4.775, 2.0315];
const ROUNDS = 5;
/** The root mean square of an update, for a rate of 1. It is about Adam's, so that one rate serves both. */
const UPDATE_SIZE = 0.2;

export class Muon {
  private readonly rooms: Matrix[];

  constructor(
    private readonly backend: Backend,
    mostElements: number,
  ) {
    this.rooms = Array.from({ length: 4 }, () => allocateMatrix(backend, 1, mostElements, backend.working));
  }

  /** `norm` is the momentum's Frobenius norm, which no singular value exceeds. */
  update(weights: Matrix, momentum: Matrix, norm: number, rate: number): void {
    const { kernels } = this.backend;
    const { rows, columns } = weights;
    const isWide = rows <= columns;
    const rank = Math.min(rows, columns);
    let [x, next] = this.rooms.slice(0, 2).map((room) => matrixWithin(room, 0, rows, columns));
    const [gram, factor] = this.rooms.slice(2).map((room) => matrixWithin(room, 0, rank, rank));
    kernels.blend(x, 0, momentum, 1 / norm);
    for (let round = 0; round < ROUNDS; round++) {
      // X = a X + (b G + c G G) X, where G = X X^T. A tall X is multiplied from the other side, which keeps G small.
      kernels.multiply({ a: x, transposeA: !isWide, b: x, transposeB: isWide, out: gram });
      kernels.multiply({ a: gram, b: gram, out: factor });
      kernels.blend(factor, C, gram, B);
      kernels.multiply(isWide ? { a: factor, b: x, out: next } : { a: x, b: factor, out: next });
      kernels.blend(next, 1, x, A);
      [x, next] = [next, x];
    }
    kernels.blend(weights, 1, x, -rate * UPDATE_SIZE * Math.sqrt(Math.max(rows, columns)));
  }
}

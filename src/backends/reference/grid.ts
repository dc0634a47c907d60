/** A matrix whose numbers can be reached. Transposing it only swaps its two steps. */
export class Grid {
  constructor(
    private readonly numbers: Float64Array | Int32Array,
    private readonly start: number,
    readonly rows: number,
    readonly columns: number,
    private readonly rowStep: number,
    private readonly columnStep = 1,
  ) {}

  get(row: number, column: number): number {
    return this.numbers[this.start + row * this.rowStep + column * this.columnStep];
  }

  set(row: number, column: number, value: number): void {
    this.numbers[this.start + row * this.rowStep + column * this.columnStep] = value;
  }

  add(row: number, column: number, value: number): void {
    this.numbers[this.start + row * this.rowStep + column * this.columnStep] += value;
  }

  fill(value: number): void {
    for (let r = 0; r < this.rows; r++) {
      for (let c = 0; c < this.columns; c++) this.set(r, c, value);
    }
  }

  /** A copy of one row. */
  copyRow(row: number): Float64Array {
    const copy = new Float64Array(this.columns);
    for (let c = 0; c < this.columns; c++) copy[c] = this.get(row, c);
    return copy;
  }

  transposed(): Grid {
    return new Grid(this.numbers, this.start, this.columns, this.rows, this.columnStep, this.rowStep);
  }

  /** A view of the columns that belong to one of `heads` equal heads. */
  head(head: number, heads: number): Grid {
    const width = this.columns / heads;
    const start = this.start + head * width * this.columnStep;
    return new Grid(this.numbers, start, this.rows, width, this.rowStep, this.columnStep);
  }
}

/** The dot product of row i of a and row j of b. */
export function dotRows(a: Grid, i: number, b: Grid, j: number): number {
  let sum = 0;
  for (let c = 0; c < a.columns; c++) sum += a.get(i, c) * b.get(j, c);
  return sum;
}

/** Row i of out += weight * row j of x. */
export function addRow(out: Grid, i: number, weight: number, x: Grid, j: number): void {
  for (let c = 0; c < out.columns; c++) out.add(i, c, weight * x.get(j, c));
}

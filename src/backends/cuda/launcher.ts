import type { Dropout } from "../kernels.ts";
import type { Koffi } from "../koffi.ts";
import type { Matrix } from "../matrix.ts";
import type { Card } from "./card.ts";
import type { Compiler } from "./compiler.ts";
import { CudaError, received } from "./library.ts";

/** More than any kernel's structure takes. */
const STRUCTURE_BYTES = 512;

/** A file of kernels/cuda as compiled with certain names set: "norm.cu REAL=bfloat16 PACK=8 PACKS_PER_LANE=2". */
export type Variant = string;

/** Fills a kernel's structure field by field, laid out as C does, and queues the kernel. */
export class Launcher {
  private readonly modules = new Map<Variant, { module: number; kernels: Map<string, number> }>();
  private readonly words: Uint32Array;
  private readonly floats: Float32Array;
  /** cuLaunchKernel takes a list of pointers to the arguments, and copies them before it returns. */
  private readonly parameters: BigUint64Array;
  private next = 0;

  constructor(
    private readonly card: Card,
    private readonly compiler: Compiler,
    koffi: Koffi,
  ) {
    const structure = card.own((out) => card.driver.cuMemAllocHost_v2(out, STRUCTURE_BYTES), card.driver.cuMemFreeHost);
    const memory = koffi.view(BigInt(structure), STRUCTURE_BYTES);
    this.words = new Uint32Array(memory);
    this.floats = new Float32Array(memory);
    this.parameters = BigUint64Array.of(BigInt(structure));
  }

  /** Starts a new structure. */
  with(): this {
    this.card.checkOpen();
    this.next = 0;
    return this;
  }

  pointer(address: number): this {
    this.next += this.next % 2;
    this.words[this.next++] = address; // its low 32 bits
    this.words[this.next++] = address / 2 ** 32;
    return this;
  }

  matrices(...matrices: (Matrix | undefined)[]): this {
    for (const matrix of matrices) {
      this.pointer(matrix?.address ?? 0);
      this.words[this.next++] = matrix?.rows ?? 0;
      this.words[this.next++] = matrix?.columns ?? 0;
      this.words[this.next++] = matrix?.stride ?? 0;
      this.next++; // padding up to the pointer's alignment
    }
    return this;
  }

  integers(...values: (number | boolean | undefined)[]): this {
    for (const value of values) this.words[this.next++] = Number(value ?? 0);
    return this;
  }

  reals(...values: number[]): this {
    for (const value of values) this.floats[this.next++] = value;
    return this;
  }

  dropout({ rate, key }: Dropout): this {
    return this.integers(key, Math.floor(Math.fround(rate) * 2 ** 24)).reals(1 / (1 - rate));
  }

  launch(variant: Variant, name: string, blocks: number, threads: number): void {
    const { driver, stream } = this.card;
    try {
      driver.cuLaunchKernel(this.kernel(variant, name), blocks, 1, 1, threads, 1, 1, 0, stream, this.parameters, 0);
    } catch (error) {
      if (!(error instanceof CudaError)) throw error;
      throw new CudaError(`${error.call} for ${name} (${variant})`, error.status, error.explanation);
    }
  }

  /** Compiled, or read from the cache, when first used. */
  private kernel(variant: Variant, name: string): number {
    const { driver } = this.card;
    let loaded = this.modules.get(variant);
    if (!loaded) {
      const [file, ...defines] = variant.split(" ");
      const cubin = this.compiler.cubin(file, defines);
      loaded = {
        module: this.card.own((out) => driver.cuModuleLoadData(out, cubin), driver.cuModuleUnload),
        kernels: new Map(),
      };
      this.modules.set(variant, loaded);
    }
    const { module, kernels } = loaded;
    const kernel = kernels.get(name) ?? received((out) => driver.cuModuleGetFunction(out, module, name));
    kernels.set(name, kernel);
    return kernel;
  }
}

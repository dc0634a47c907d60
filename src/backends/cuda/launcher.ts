import { type Koffi, received } from "../koffi.ts";
import type { Card } from "./card.ts";
import type { Compiler } from "./compiler.ts";
import type { Graphs } from "./graphs.ts";
import { CudaError } from "./library.ts";
import { STRUCTURE_WORDS, Structure } from "./structure.ts";

/** A file of kernels/cuda as compiled with certain names set: "norm.cu REAL=bfloat16 PACK=8 PACKS_PER_LANE=2". */
export type Variant = string;

export interface Launch {
  readonly variant: Variant;
  readonly name: string;
  readonly blocks: number;
  readonly threads: number;
  /** A library's way to do the same work. The kernel runs only if this returns false. */
  readonly rather?: () => boolean;
}

/** Queues kernels. Each is compiled, or read from the cache, when it is first needed. */
export class Launcher {
  private readonly modules = new Map<Variant, number>();
  private readonly kernels = new Map<string, { readonly number: number; handle?: number }>();
  private readonly argument: Uint32Array;
  /** cuLaunchKernel takes a list of pointers to the arguments, and copies them before it returns. */
  private readonly parameters: BigUint64Array;

  constructor(
    private readonly card: Card,
    private readonly compiler: Compiler,
    private readonly graphs: Graphs,
    koffi: Koffi,
  ) {
    const bytes = 4 * STRUCTURE_WORDS;
    const address = BigInt(card.own((out) => card.driver.cuMemAllocHost_v2(out, bytes), card.driver.cuMemFreeHost));
    this.argument = new Uint32Array(koffi.view(address, bytes));
    this.parameters = BigUint64Array.of(address);
  }

  structure(): Structure {
    return new Structure(this.graphs);
  }

  launch({ words }: Structure, { variant, name, blocks, threads, rather }: Launch): void {
    this.card.checkOpen();
    const { driver, stream } = this.card;
    const key = `${name} ${variant}`;
    const kernel = this.kernels.get(key) ?? { number: this.kernels.size };
    this.kernels.set(key, kernel);
    this.graphs.add([kernel.number, blocks, threads], words, () => {
      if (rather?.()) return;
      kernel.handle ??= received((out) => driver.cuModuleGetFunction(out, this.module(variant), name));
      this.argument.set(words);
      try {
        driver.cuLaunchKernel(kernel.handle, blocks, 1, 1, threads, 1, 1, 0, stream, this.parameters, 0);
      } catch (error) {
        if (!(error instanceof CudaError)) throw error;
        throw new CudaError(`${error.call} for ${name} (${variant})`, error.status, error.explanation);
      }
    });
  }

  private module(variant: Variant): number {
    const { driver } = this.card;
    const [file, ...defines] = variant.split(" ");
    const module =
      this.modules.get(variant) ??
      this.card.own((out) => driver.cuModuleLoadData(out, this.compiler.cubin(file, defines)), driver.cuModuleUnload);
    this.modules.set(variant, module);
    return module;
  }
}

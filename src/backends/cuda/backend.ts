import type { Backend, WorkSizes } from "../backend.ts";
import { checked } from "../checks.ts";
import { bytesOf, type Matrix } from "../matrix.ts";
import { Card } from "./card.ts";
import { Compiler } from "./compiler.ts";
import { Graphs } from "./graphs.ts";
import { COUNTERS, CudaKernels, SHARE_FLOATS } from "./kernels.ts";
import { Launcher } from "./launcher.ts";
import { type CudaLibraries, loadCudaLibraries } from "./load.ts";
import { Products } from "./products.ts";
import { Transfers } from "./transfers.ts";
import { WorkLists } from "./work-lists.ts";

/** Of one multiprocessor in training: about half of an A100's peak. */
const FLOPS_EACH = { bfloat16: 1.5e12, float32: 1e11 };

export interface CudaBackend extends Backend {
  readonly card: Card;
}

export const cardOf = (backend: Backend | CudaBackend): Card | undefined =>
  "card" in backend ? backend.card : undefined;

/** The paper's batch goes through in one pass, unless the card turns out too small. */
function sizesFor(card: Card): WorkSizes {
  const roomy = card.memory().totalBytes > 20 * 2 ** 30;
  return { passTokens: 32_768, logitRows: roomy ? 8192 : 2048, searchRows: roomy ? 4096 : 512 };
}

function assemble(
  card: Card,
  { koffi, nvrtc, cublasLt }: CudaLibraries,
  working: keyof typeof FLOPS_EACH,
): CudaBackend {
  const vector = (columns: number): Matrix => {
    return { type: "float32", address: card.allocate(bytesOf("float32", columns)), rows: 1, columns, stride: columns };
  };
  const compiler = new Compiler(nvrtc, card.architecture);
  const transfers = new Transfers(card, koffi);
  const scratch = { shares: vector(SHARE_FLOATS), counters: vector(COUNTERS) };
  const graphs = new Graphs(card, transfers);
  const lists = new WorkLists(card, transfers, graphs);
  const launcher = new Launcher(card, compiler, graphs, koffi);
  const kernels = new CudaKernels(launcher, new Products(card, cublasLt), lists, scratch);
  // This also shows, before any long work, that kernels compile and run.
  kernels.fill(scratch.counters, 0);
  card.synchronize();
  const asUnit = (work: () => void): void => {
    lists.restart();
    graphs.gather(work);
  };
  return {
    description: `cuda (${card.name}, ${working}, NVRTC ${compiler.version})`,
    real: "float32",
    working,
    sizes: sizesFor(card),
    nominalFlops: card.multiprocessors * FLOPS_EACH[working],
    card,
    kernels: checked(kernels, "float32", working),
    allocate: (bytes) => card.allocate(bytes),
    free: (address) => card.free(address),
    upload: (address, from) => transfers.upload(address, from),
    download: (address, into) => transfers.download(address, into),
    downloadLater: (address, into) => transfers.downloadLater(address, into),
    asUnit: process.env.DRAGOMAN_CUDA_GRAPHS === "0" ? undefined : asUnit,
    dispose: () => card.close(),
  };
}

/** In float32 its products use no tensor cores: that mode is for checking. */
export async function createCudaBackend(working: keyof typeof FLOPS_EACH, place = 0): Promise<CudaBackend> {
  const libraries = await loadCudaLibraries();
  const card = new Card(libraries.driver, place);
  try {
    return assemble(card, libraries, working);
  } catch (error) {
    card.close();
    throw error;
  }
}

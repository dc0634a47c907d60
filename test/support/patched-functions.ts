/** One rank. It starts MPI, and prints the functions whose first instructions have changed. */
import { loadKoffi } from "../../src/backends/koffi.ts";
import { launchIn } from "../../src/collective/launcher.ts";
import { Mpi } from "../../src/collective/mpi.ts";

const NAMES = ["madvise", "munmap", "mmap", "brk"];
const koffi = await loadKoffi();
const libc = koffi.load("libc.so.6");
const codeOf = (name: string): string => koffi.decode(libc.symbol(name), "uint8_t", 16).join();

const before = NAMES.map(codeOf);
await Mpi.of(launchIn(process.env));
console.log(`Patched: [${NAMES.filter((name, i) => codeOf(name) !== before[i])}]`);

import { totalmem } from "node:os";

/** In bytes: the machine's, or a container's share of it. */
export const machineMemory = (): number => Math.min(totalmem(), process.constrainedMemory() || Infinity);

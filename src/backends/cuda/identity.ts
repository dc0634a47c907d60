import { DragomanError } from "../../base/errors.ts";
import { received } from "../koffi.ts";
import { CONSTANTS } from "./api.ts";
import { textIn } from "./library.ts";
import type { Driver } from "./load.ts";

/** bfloat16 tensor cores came with compute capability 8.0. */
const OLDEST_ARCHITECTURE = 80;

/** What the driver alone can tell of a GPU. */
export interface Identity {
  readonly device: number;
  readonly name: string;
  /** Tells it from the host's other GPUs, whichever of them a process can see. */
  readonly busId: string;
  /** 90 for compute capability 9.0. */
  readonly architecture: number;
  readonly multiprocessors: number;
  readonly sharesHostMemory: boolean;
}

/** A host's processes take its visible GPUs in turn, by `place`. A failure's message is a clause: cause, then remedy. */
export function identify(driver: Driver, place: number): Identity {
  const device = received((out) => driver.cuDeviceGet(out, place % received(driver.cuDeviceGetCount)));
  const attribute = (which: number): number => received((out) => driver.cuDeviceGetAttribute(out, which, device));
  const text = (get: Driver["cuDeviceGetName"]): string => {
    const bytes = new Uint8Array(256);
    get(bytes, bytes.length, device);
    return textIn(bytes);
  };
  const name = text(driver.cuDeviceGetName);
  const architecture =
    10 * attribute(CONSTANTS.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
    attribute(CONSTANTS.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (architecture < OLDEST_ARCHITECTURE) {
    const capability = (architecture / 10).toFixed(1);
    throw new DragomanError(`${name} has compute capability ${capability}; use a GPU of 8.0 or later`);
  }
  return {
    ...{ device, name, architecture, busId: text(driver.cuDeviceGetPCIBusId) },
    multiprocessors: attribute(CONSTANTS.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
    sharesHostMemory: attribute(CONSTANTS.CU_DEVICE_ATTRIBUTE_INTEGRATED) !== 0,
  };
}

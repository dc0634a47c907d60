/** The threads of the WebAssembly kernels: the caller and its helpers, which run kernels/cpu/wasm.cpp over one memory. */
import { DragomanError, messageOf } from "../../base/errors.ts";
import type { Heap } from "./heap.ts";

const STACK_BYTES = 2 ** 16;

export interface Program {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
}

export interface Exports {
  readonly __heap_base: WebAssembly.Global;
  readonly __stack_pointer: WebAssembly.Global;
  readonly [kernel: `dragoman_wasm_${string}`]: (team: number, slots: number) => void;
  dragoman_member_bytes(): number;
  dragoman_start_team(size: number, members: number): number;
  dragoman_serve(member: number): void;
  dragoman_break_team(): void;
  dragoman_stop_team(): void;
}

interface Assignment extends Program {
  readonly member: number;
  readonly stackTop: number;
}

interface Helper {
  readonly started: Promise<unknown>;
  stop(): void;
}

/** Starts a worker that calls `serveTeam`. */
export type StartHelper = (assignment: Assignment) => Helper;

export const instantiate = ({ module, memory }: Program): Exports =>
  new WebAssembly.Instance(module, { env: { memory } }).exports as unknown as Exports;

/** A helper's whole life. Between jobs it sleeps inside the call, so its event loop never runs. */
export function serveTeam(assignment: Assignment, onStarted: () => void): void {
  const exports = instantiate(assignment);
  exports.__stack_pointer.value = assignment.stackTop;
  onStarted();
  try {
    exports.dragoman_serve(assignment.member);
  } catch (error) {
    exports.dragoman_break_team();
    throw error;
  }
}

export async function startTeam(
  { program, exports, heap }: { program: Program; exports: Exports; heap: Heap },
  size: number,
  startHelper: StartHelper,
): Promise<{ address: number; stop(): void }> {
  const helpers: Helper[] = [];
  function stop(): void {
    exports.dragoman_stop_team();
    for (const helper of helpers) helper.stop();
  }
  try {
    const address = exports.dragoman_start_team(size, heap.allocate(size * exports.dragoman_member_bytes()));
    for (let member = 1; member < size; member++) {
      helpers.push(startHelper({ ...program, member, stackTop: heap.allocate(STACK_BYTES) + STACK_BYTES }));
    }
    await Promise.all(helpers.map(({ started }) => started));
    return { address, stop };
  } catch (error) {
    stop();
    throw new DragomanError(`${size} threads did not start (${messageOf(error)}). Ask for fewer.`);
  }
}

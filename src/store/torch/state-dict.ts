/** What the pickle in a PyTorch file may build: a dictionary of tensors, each a view of a storage that lies elsewhere. */
import { countOf, spanOf } from "../tensors.ts";
import type { PickleWorld } from "./pickle.ts";

const MOST_DIMENSIONS = 8;

class StorageType {
  constructor(
    readonly dtype: string,
    readonly elementBytes: number,
  ) {}
}

export class Storage {
  constructor(
    readonly type: StorageType,
    /** What the rest of the file knows it by. */
    readonly key: string,
    readonly count: number,
  ) {}
}

/** It lies within its storage. */
export class View {
  constructor(
    readonly storage: Storage,
    readonly offset: number,
    readonly shape: readonly number[],
    /** Absent when the elements lie row after row. */
    readonly strides?: readonly number[],
  ) {}
}

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;
const isCounts = (value: unknown): value is number[] =>
  Array.isArray(value) && value.length <= MOST_DIMENSIONS && value.every(isCount);

function rebuildTensor([storage, offset, shape, strides]: unknown[]): View {
  const described = isCount(offset) && isCounts(shape) && isCounts(strides) && shape.length === strides.length;
  if (!(storage instanceof Storage && described)) throw new Error("one of its tensors is not described as one");
  if (offset + Math.max(spanOf(shape, strides), countOf(shape)) > storage.count) {
    throw new Error("one of its tensors reaches beyond its storage");
  }
  const inOrder = shape.every((size, i) => size === 1 || strides[i] === countOf(shape.slice(i + 1)));
  return new View(storage, offset, [...shape], inOrder ? undefined : [...strides]);
}

const ALLOWED = new Map<string, unknown>([
  ["collections.OrderedDict", () => new Map()],
  ["torch._utils._rebuild_tensor_v2", rebuildTensor],
  ["torch._utils._rebuild_parameter", ([tensor]: unknown[]) => tensor],
  ["torch.FloatStorage", new StorageType("F32", 4)],
  ["torch.HalfStorage", new StorageType("F16", 2)],
  ["torch.BFloat16Storage", new StorageType("BF16", 2)],
]);

export const TORCH_WORLD: PickleWorld = {
  find(name) {
    if (ALLOWED.has(name)) return ALLOWED.get(name);
    throw new Error(`it calls for ${name.slice(0, 100)}, but only tensors of 16- or 32-bit floats are accepted`);
  },
  resolve(id) {
    const [kind, type, key, _device, count, part] = Array.isArray(id) ? id : [];
    if (kind === "storage" && type instanceof StorageType && typeof key === "string" && isCount(count) && !part) {
      return new Storage(type, key, count);
    }
    throw new Error("one of its storages is not described as one");
  },
};

export function asStateDict(value: unknown): Map<string, View> {
  if (value instanceof Map && [...value].every(([name, view]) => typeof name === "string" && view instanceof View)) {
    return value;
  }
  throw new Error("it is not a dictionary of tensors");
}

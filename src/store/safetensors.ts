/** The safetensors layout: the header's length in 8 bytes, the header as JSON, then the tensors with no gaps. */
import * as z from "zod/mini";
import { parseJson } from "../files/contents.ts";
import { type OpenFile, readRange } from "./folder.ts";
import { describeType, ELEMENT_BYTES, type FileTensor, type FileTensors, sizeOf, type TensorType } from "./tensors.ts";

export const PREFIX_BYTES = 8;
/** The deepest model that can be built needs a tenth of it. */
const MOST_HEADER_BYTES = 20_000_000;

const count = z.int().check(z.nonnegative());
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });
const headerSchema = z.catchall(z.object({ __metadata__: z.nullish(z.record(z.string(), z.string())) }), entrySchema);

export interface Header {
  readonly tensors: FileTensors;
  /** The position of the first tensor. */
  readonly dataStart: number;
  /** Of all the tensors. A file that another program wrote has none. */
  readonly sha256?: string;
}

/** Lays the tensors out, the widest types first so that all stay aligned. `bytes` is all that precedes them. */
export function encodeHeader(
  types: ReadonlyMap<string, TensorType>,
  metadata: Readonly<Record<string, string>>,
): { bytes: Uint8Array; offsets: Map<string, number> } {
  const widthOf = ({ dtype }: TensorType): number => sizeOf({ dtype, shape: [] });
  const offsets = new Map<string, number>();
  let end = 0;
  const entries = [...types]
    .sort(([, a], [, b]) => widthOf(b) - widthOf(a))
    .map(([name, { dtype, shape }]) => {
      offsets.set(name, end);
      end += sizeOf({ dtype, shape });
      return [name, { dtype, shape, data_offsets: [offsets.get(name), end] }];
    });
  const json = new TextEncoder().encode(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  // Padding with spaces keeps the numbers aligned.
  const bytes = new Uint8Array(PREFIX_BYTES + Math.ceil(json.length / 8) * 8).fill(0x20);
  new DataView(bytes.buffer).setBigUint64(0, BigInt(bytes.length - PREFIX_BYTES), true);
  bytes.set(json, PREFIX_BYTES);
  return { bytes, offsets };
}

/** The length of the header's JSON. This and the functions below throw an Error whose message is the fault. */
export function headerLength(prefix: Uint8Array, fileBytes: number): number {
  const length = Number(new DataView(prefix.buffer, prefix.byteOffset).getBigUint64(0, true));
  if (length > Math.min(MOST_HEADER_BYTES, fileBytes - PREFIX_BYTES)) {
    throw new Error("it is cut off, or not a safetensors file");
  }
  return length;
}

function parseHeader(json: Uint8Array): z.infer<typeof headerSchema> {
  try {
    return headerSchema.parse(parseJson(json));
  } catch {
    throw new Error("its header is not that of a safetensors file");
  }
}

export async function readHeader(file: OpenFile): Promise<Header> {
  const length = headerLength(await readRange(file, 0, PREFIX_BYTES), file.size);
  const { __metadata__: metadata, ...entries } = parseHeader(await readRange(file, PREFIX_BYTES, length));
  const inOrder = Object.entries(entries).sort(([, a], [, b]) => a.data_offsets[0] - b.data_offsets[0]);
  const dataStart = PREFIX_BYTES + length;
  const tensors = new Map<string, FileTensor>();
  let end = 0;
  for (const [name, { dtype, shape, data_offsets: offsets }] of inOrder) {
    if (offsets[0] !== end || offsets[1] < end) throw new Error(`the tensor ${name} is not where it should be`);
    const tensor = { dtype, shape, position: dataStart + end };
    if (ELEMENT_BYTES.has(dtype) && sizeOf(tensor) !== offsets[1] - end) {
      throw new Error(`the tensor ${name} is ${describeType(tensor)}, but takes ${offsets[1] - end} bytes`);
    }
    tensors.set(name, tensor);
    end = offsets[1];
  }
  const held = file.size - dataStart;
  if (end !== held) throw new Error(`its tensors take ${end} bytes, but it holds ${held}`);
  return { tensors, dataStart, sha256: metadata?.dragomanSha256 };
}

export async function verifyChecksum(file: OpenFile, { sha256, dataStart }: Header): Promise<void> {
  if (sha256 !== undefined && sha256 !== (await file.sha256(dataStart))) {
    throw new Error("its numbers do not match its checksum");
  }
}

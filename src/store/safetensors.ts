/** The safetensors layout: the header's length in 8 bytes, the header as JSON, then the tensors with no gaps. */
import * as z from "zod";

export const PREFIX_BYTES = 8;
const MOST_HEADER_BYTES = 100_000_000;

const count = z.int().nonnegative();
const entrySchema = z.object({ dtype: z.string(), shape: z.array(count), data_offsets: z.tuple([count, count]) });
const headerSchema = z.object({ __metadata__: z.record(z.string(), z.string()).optional() }).catchall(entrySchema);

export interface StoredTensor {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly bytes: number;
}

export interface Header {
  /** In the order in which they lie in the file. */
  readonly tensors: readonly StoredTensor[];
  readonly metadata: Readonly<Record<string, string>>;
}

/** All that precedes the first tensor. */
export function encodeHeader({ tensors, metadata }: Header): Uint8Array {
  let end = 0;
  const entries = tensors.map(({ name, dtype, shape, bytes }) => {
    end += bytes;
    return [name, { dtype, shape, data_offsets: [end - bytes, end] }];
  });
  const json = new TextEncoder().encode(JSON.stringify({ __metadata__: metadata, ...Object.fromEntries(entries) }));
  // Padding with spaces keeps the numbers aligned.
  const encoded = new Uint8Array(PREFIX_BYTES + Math.ceil(json.length / 8) * 8).fill(0x20);
  new DataView(encoded.buffer).setBigUint64(0, BigInt(encoded.length - PREFIX_BYTES), true);
  encoded.set(json, PREFIX_BYTES);
  return encoded;
}

/** The length of the header's JSON. This and `decodeHeader` throw an Error whose message is the fault. */
export function headerLength(prefix: Uint8Array, fileBytes: number): number {
  const length = Number(new DataView(prefix.buffer, prefix.byteOffset).getBigUint64(0, true));
  if (length > Math.min(MOST_HEADER_BYTES, fileBytes - PREFIX_BYTES)) {
    throw new Error("it is cut off, or not a safetensors file");
  }
  return length;
}

export function decodeHeader(json: Uint8Array, dataBytes: number): Header {
  let header: z.infer<typeof headerSchema>;
  try {
    header = headerSchema.parse(JSON.parse(new TextDecoder().decode(json)));
  } catch {
    throw new Error("its header is not that of a safetensors file");
  }
  const { __metadata__: metadata = {}, ...entries } = header;
  const inOrder = Object.entries(entries).sort(([, a], [, b]) => a.data_offsets[0] - b.data_offsets[0]);
  let end = 0;
  const tensors = inOrder.map(([name, { dtype, shape, data_offsets: offsets }]) => {
    if (offsets[0] !== end || offsets[1] < end) throw new Error(`the tensor ${name} is not where it should be`);
    end = offsets[1];
    return { name, dtype, shape, bytes: end - offsets[0] };
  });
  if (end !== dataBytes) throw new Error(`its tensors take ${end} bytes, but it holds ${dataBytes}`);
  return { tensors, metadata };
}

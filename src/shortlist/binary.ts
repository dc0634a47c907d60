/**
 * Marian's binary shortlist, which Firefox's models come with. Six 64-bit numbers (magic, checksum, first ids, best ids,
 * offset count, id count), then 64-bit offsets and 32-bit ids. A learned one goes on with its scope, in JSON.
 */
import * as z from "zod/mini";
import { parseJson } from "../files/contents.ts";
import type { Lexicon, Scope } from "./shortlist.ts";

const MAGIC = 0xf11a48d5013417f5n;
const At = { magic: 0, checksum: 8, firstIds: 16, bestIds: 24, offsetCount: 32, idCount: 40, offsets: 48 };

const ids = z.array(z.int().check(z.nonnegative()));
const scopeSchema = z.object({
  languages: z.optional(z.object({ source: z.string(), target: z.string() })),
  vocabulary: z.string(),
  seen: z.optional(z.string()),
  ...{ before: ids, after: ids, forced: ids },
});

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const beginsAsLexicon = (bytes: Uint8Array): boolean =>
  bytes.length >= At.checksum && viewOf(bytes).getBigUint64(At.magic, true) === MAGIC;

/** s ^= word + 0x9e3779b9 + (s << 6) + (s >> 2) over the 64-bit words, in halves: BigInt would slow every start. */
function checksumOf(view: DataView): bigint {
  let [low, high] = [0, 0];
  for (let at = At.firstIds; at + 8 <= view.byteLength; at += 8) {
    const lowSum = view.getUint32(at, true) + 0x9e3779b9 + ((low << 6) >>> 0) + (((low >>> 2) | (high << 30)) >>> 0);
    const carry = Math.floor(lowSum / 2 ** 32);
    high ^= view.getInt32(at + 4, true) + ((high << 6) | (low >>> 26)) + (high >>> 2) + carry;
    low ^= lowSum;
  }
  return (BigInt(high >>> 0) << 32n) | BigInt(low >>> 0);
}

function readScope(bytes: Uint8Array): Scope {
  try {
    return scopeSchema.parse(parseJson(bytes));
  } catch {
    throw new Error("what follows its lists does not say which model they are for");
  }
}

/** An Error says how the bytes are damaged. */
export function readLexicon(bytes: Uint8Array): Lexicon {
  const view = viewOf(bytes);
  if (bytes.length >= At.checksum && !beginsAsLexicon(bytes)) {
    throw new Error("it does not begin as a binary shortlist does");
  }
  if (bytes.length < At.offsets) throw new Error(bytes.length === 0 ? "it is empty" : "it is cut off");
  const numberAt = (at: number): number => view.getUint32(at, true) + 2 ** 32 * view.getUint32(at + 4, true);
  const [offsetCount, idCount] = [numberAt(At.offsetCount), numberAt(At.idCount)];
  const targetsAt = At.offsets + 8 * offsetCount;
  const end = targetsAt + 4 * idCount;
  if (end > bytes.length) throw new Error("it is cut off");
  if (view.getBigUint64(At.checksum, true) !== checksumOf(view)) throw new Error("its checksum is wrong");

  const offsets = new Uint32Array(offsetCount);
  for (let i = 0, last = 0; i < offsetCount; last = offsets[i++]) {
    const offset = numberAt(At.offsets + 8 * i);
    if (offset < last || offset > idCount) throw new Error("its lists are out of order");
    offsets[i] = offset;
  }
  if (offsets.at(-1) !== idCount) throw new Error("its lists do not end with its ids");
  const targets = new Uint32Array(idCount);
  for (let i = 0; i < idCount; i++) targets[i] = view.getUint32(targetsAt + 4 * i, true);
  const lexicon = { firstIds: numberAt(At.firstIds), offsets, targets };
  return end < bytes.length ? { ...lexicon, scope: readScope(bytes.subarray(end)) } : lexicon;
}

export function lexiconBytes({ firstIds, offsets, targets, scope }: Lexicon): Uint8Array {
  const targetsAt = At.offsets + 8 * offsets.length;
  const end = targetsAt + 4 * targets.length;
  const note = new TextEncoder().encode(scope ? JSON.stringify(scope) : "");
  // Spaces fill the last word, so that the checksum covers all of the scope.
  const bytes = new Uint8Array(scope ? 8 * Math.ceil((end + note.length) / 8) : end).fill(0x20, end);
  const view = viewOf(bytes);
  const put = (at: number, value: number | bigint): void => view.setBigUint64(at, BigInt(value), true);
  let longest = 0;
  for (const [i, offset] of offsets.entries()) {
    put(At.offsets + 8 * i, offset);
    if (i > 0) longest = Math.max(longest, offset - offsets[i - 1]);
  }
  for (let i = 0; i < targets.length; i++) view.setUint32(targetsAt + 4 * i, targets[i], true);
  bytes.set(note, end);
  put(At.magic, MAGIC);
  put(At.firstIds, firstIds);
  put(At.bestIds, longest);
  put(At.offsetCount, offsets.length);
  put(At.idCount, targets.length);
  put(At.checksum, checksumOf(view));
  return bytes;
}

/** For Bergamot's engine, which allows nothing after the lists. */
export const mozillaBytes = (lexicon: Lexicon): Uint8Array => lexiconBytes({ ...lexicon, scope: undefined });

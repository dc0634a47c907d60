/**
 * A zip archive in memory, whose members are unpacked only when they are read.
 *
 * fflate does the Deflate, but not the list of members: its reader checks no sum, and silently cuts a member to the size
 * that is declared. zip.js, which streams corpora and weights, is asynchronous, and a format is not.
 */
import { Inflate, ZipPassThrough } from "fflate";
import { counted } from "../../base/wording.ts";
import { withoutControls } from "../../text/controls.ts";
import { Malformed } from "../format.ts";

const MOST_MEMBERS = 20_000;
const MOST_BYTES = 2 ** 30;
/** Of the members that are read. A thousand pages of Word are some 20 MiB. */
const MOST_TEXT_BYTES = 2 ** 27;
/** A step unpacks to about a thousand times this at most. */
const STEP = 2 ** 13;

export const SIGNATURES = { member: 0x04034b50, listed: 0x02014b50, end: 0x06054b50, end64: 0x06064b50 };
export const [STORED, DEFLATED] = [0, 8];

export interface Member {
  readonly name: string;
  /** Its entry in the archive's list, up to the end of its name. */
  readonly entry: Uint8Array;
  readonly method: number;
  readonly crc: number;
  readonly size: number;
  readonly packed: Uint8Array;
}

export const viewOf = ({ buffer, byteOffset, length }: Uint8Array): DataView =>
  new DataView(buffer, byteOffset, length);

export function crcOf(bytes: Uint8Array): number {
  const stream = new ZipPassThrough("");
  stream.ondata = () => {};
  stream.push(bytes, true);
  return stream.crc >>> 0;
}

const damaged = (cause: string): Malformed =>
  new Malformed(`is cut off or damaged: ${withoutControls(cause.slice(0, 200))}. Save or download it again.`);
const tooLarge = (fault: string): Malformed => new Malformed(`${fault}. Split it into smaller documents.`);

export const locked = (): Malformed => new Malformed("has a password. Save a copy without one.");

function listOf(bytes: Uint8Array): { count: number; start: number } {
  const view = viewOf(bytes);
  let end = bytes.length - 22;
  while (end >= 0 && view.getUint32(end, true) !== SIGNATURES.end) end = end > bytes.length - 2 ** 17 ? end - 1 : -1;
  if (end < 0 && bytes[0] === 0x50 && bytes[1] === 0x4b) throw damaged("its end is missing");
  if (bytes.length === 0) throw new Malformed("is empty. Save or download it again.");
  if (end < 0)
    throw new Malformed("is no zip archive, as a file of its kind must be. Check its ending, or save it again.");
  const [count, start] = [view.getUint16(end + 10, true), view.getUint32(end + 16, true)];
  if (count < 0xffff && start < 0xffffffff) return { count, start };
  const wide = (at: number): number => Number(view.getBigUint64(at, true));
  const end64 = wide(end - 12);
  const hasEnd64 = end64 < end && view.getUint32(end64, true) === SIGNATURES.end64;
  return hasEnd64 ? { count: wide(end64 + 32), start: wide(end64 + 48) } : { count, start };
}

/** Zip64 keeps those of an entry's size, packed size and offset that are all ones in an extra field, in that order. */
function widened(values: number[], extra: DataView): number[] {
  if (!values.includes(0xffffffff)) return values;
  let at = 0;
  while (extra.getUint16(at, true) !== 1) at += 4 + extra.getUint16(at + 2, true);
  let taken = 0;
  return values.map((value) => (value < 0xffffffff ? value : Number(extra.getBigUint64(at + 4 + 8 * taken++, true))));
}

function membersOf(bytes: Uint8Array): Member[] {
  const view = viewOf(bytes);
  const [u16, u32] = [(at: number) => view.getUint16(at, true), (at: number) => view.getUint32(at, true)];
  const { count, start } = listOf(bytes);
  if (count > MOST_MEMBERS) throw tooLarge(`holds more than ${counted(MOST_MEMBERS, "file")}`);
  const members: Member[] = [];
  for (let at = start; members.length < count; at += 46 + u16(at + 28) + u16(at + 30) + u16(at + 32)) {
    if (u32(at) !== SIGNATURES.listed) throw damaged("its list of files is broken");
    if (u16(at + 8) & 1) throw locked();
    const entry = bytes.subarray(at, at + 46 + u16(at + 28));
    const extra = viewOf(bytes.subarray(at + entry.length, at + entry.length + u16(at + 30)));
    const [size, packedSize, offset] = widened([u32(at + 24), u32(at + 20), u32(at + 42)], extra);
    // Windows PowerShell writes backslashes.
    const name = new TextDecoder().decode(entry.subarray(46)).replaceAll("\\", "/");
    const from = offset + 30 + u16(offset + 26) + u16(offset + 28);
    if (u32(offset) !== SIGNATURES.member || from + packedSize > start) throw damaged(`${name} is missing`);
    const packed = bytes.subarray(from, from + packedSize);
    members.push({ name, entry, method: u16(at + 10), crc: u32(at + 16), size, packed });
  }
  return members;
}

export class Zip {
  readonly members: readonly Member[];
  private readonly byName: ReadonlyMap<string, Member>;
  private readonly counted = new Set<Member>();
  private textBytes = 0;

  constructor(bytes: Uint8Array) {
    try {
      this.members = membersOf(bytes);
    } catch (error) {
      throw error instanceof RangeError ? damaged("its list of files is broken") : error;
    }
    const sum = (of: (member: Member) => number): number => this.members.reduce((total, each) => total + of(each), 0);
    if (sum(({ packed }) => packed.length) > bytes.length) throw damaged("its files overlap");
    if (sum(({ size }) => size) > MOST_BYTES) throw tooLarge(`unpacks to more than ${MOST_BYTES / 2 ** 30} GiB`);
    this.byName = new Map(this.members.map((member) => [member.name.toLowerCase(), member]));
  }

  /** In any letter case, as Office has it. */
  find(name: string): Member | undefined {
    return this.byName.get(name.toLowerCase());
  }

  /** Counts members against the limit on text, so that too many are refused before one is unpacked. */
  reserve(members: readonly Member[]): void {
    for (const member of members) {
      if (!this.counted.has(member)) this.textBytes += member.size;
      this.counted.add(member);
    }
    if (this.textBytes > MOST_TEXT_BYTES)
      throw tooLarge(`has more than ${MOST_TEXT_BYTES / 2 ** 20} MiB of text and markup`);
  }

  read(member: Member): Uint8Array {
    const { name, method, packed, size, crc } = member;
    this.reserve([member]);
    if (method !== STORED && method !== DEFLATED) throw damaged(`${name} is not packed by Deflate`);
    const bytes = method === STORED ? packed : inflated(packed, size);
    if (bytes?.length !== size || crcOf(bytes) !== crc) throw damaged(`${name} is not what its archive says`);
    return bytes;
  }
}

/** Undefined if it is broken, and as soon as it outgrows its size. */
function inflated(packed: Uint8Array, size: number): Uint8Array | undefined {
  const bytes = new Uint8Array(size);
  let filled = 0;
  const stream = new Inflate((chunk) => {
    bytes.set(chunk, filled);
    filled += chunk.length;
  });
  try {
    for (let at = 0; at < packed.length; at += STEP)
      stream.push(packed.subarray(at, at + STEP), at + STEP >= packed.length);
    return bytes.subarray(0, filled);
  } catch {
    return undefined;
  }
}

/** Writes an archive again. Members that did not change are copied as they were packed, with their dates. */
import { deflateSync } from "fflate";
import { crcOf, DEFLATED, type Member, SIGNATURES, STORED, viewOf, type Zip } from "./zip.ts";

const HAS_UTF8_NAME = 0x800;

export function withContents(member: Member, bytes: Uint8Array, method = DEFLATED): Member {
  const packed = method === STORED ? bytes : deflateSync(bytes);
  return { ...member, method, packed, size: bytes.length, crc: crcOf(bytes) };
}

/** Its entry in the list, with no extra field and no comment. */
function entryOf({ entry, method, crc, size, packed }: Member, offset: number): Uint8Array {
  const copy = Uint8Array.from(entry);
  const view = viewOf(copy);
  view.setUint16(6, 20, true); // the version that is needed to read it
  view.setUint16(8, view.getUint16(8, true) & HAS_UTF8_NAME, true);
  view.setUint16(10, method, true);
  for (const [i, value] of [crc, packed.length, size].entries()) view.setUint32(16 + 4 * i, value, true);
  copy.fill(0, 30, 36);
  view.setUint32(42, offset, true);
  return copy;
}

/** In their order, but for `mimetype`, which programs look for at a fixed offset. */
export function repacked(zip: Zip, changed: ReadonlyMap<Member, Member>): Uint8Array {
  const mimetype = zip.find("mimetype");
  const members = zip.members.filter((member) => member !== mimetype).map((member) => changed.get(member) ?? member);
  if (mimetype) members.unshift(withContents(mimetype, zip.read(mimetype), STORED));

  // A member's header is its entry without 16 of the bytes.
  const listStart = members.reduce((sum, { entry, packed }) => sum + entry.length - 16 + packed.length, 0);
  const listSize = members.reduce((sum, { entry }) => sum + entry.length, 0);
  const bytes = new Uint8Array(listStart + listSize + 22);
  const view = viewOf(bytes);
  let [offset, listed] = [0, listStart];
  for (const member of members) {
    const entry = entryOf(member, offset);
    view.setUint32(offset, SIGNATURES.member, true);
    bytes.set(entry.subarray(6, 32), offset + 4);
    bytes.set(entry.subarray(46), offset + 30);
    bytes.set(member.packed, offset + entry.length - 16);
    bytes.set(entry, listed);
    offset += entry.length - 16 + member.packed.length;
    listed += entry.length;
  }
  view.setUint32(listed, SIGNATURES.end, true);
  for (const at of [8, 10]) view.setUint16(listed + at, members.length, true);
  view.setUint32(listed + 12, listSize, true);
  view.setUint32(listed + 16, listStart, true);
  return bytes;
}

/** TensorBoard's format: TFRecords that hold the messages of tensorflow/core/util/event.proto. */
import { PbfWriter } from "pbf";

/** A length of 8 bytes, and its checksum. */
const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 4;

/** For CRC-32C. Node has only the CRC of zip, whose polynomial is another. */
const REMAINDERS = Int32Array.from({ length: 256 }, (_, byte) => {
  let bits = byte;
  for (let i = 0; i < 8; i++) bits = (bits >>> 1) ^ (bits & 1 ? 0x82f63b78 : 0);
  return bits;
});

/** A TFRecord's checksum is rotated and offset, so that data which holds checksums is covered as well as any. */
function maskedChecksum(bytes: Uint8Array): number {
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = REMAINDERS[(crc ^ bytes[i]) & 255] ^ (crc >>> 8);
  return (((~crc >>> 15) | (~crc << 17)) + 0xa282ead8) >>> 0;
}

const FIELDS = {
  event: { wallTime: 1, step: 2, fileVersion: 3, summary: 5, sessionLog: 7 },
  summary: { value: 1 },
  value: { tag: 1, simpleValue: 2 },
  sessionLog: { status: 1 },
};
const START = 1;

function record(wallTime: number, step: number, fill: (event: PbfWriter) => void): Buffer {
  const event = new PbfWriter();
  event.writeDoubleField(FIELDS.event.wallTime, wallTime);
  event.writeVarintField(FIELDS.event.step, step);
  fill(event);
  const data = event.finish();
  const bytes = Buffer.alloc(HEADER_BYTES + data.length + CHECKSUM_BYTES);
  bytes.writeUInt32LE(data.length);
  bytes.writeUInt32LE(maskedChecksum(bytes.subarray(0, 8)), 8);
  bytes.set(data, HEADER_BYTES);
  bytes.writeUInt32LE(maskedChecksum(data), HEADER_BYTES + data.length);
  return bytes;
}

/** The seconds since 1970 of the record that starts at `offset`, or NaN if the bytes end before them. */
export function wallTimeAt(bytes: Buffer, offset: number): number {
  const place = offset + HEADER_BYTES + 1;
  return place + 8 <= bytes.length ? bytes.readDoubleLE(place) : Number.NaN;
}

/** What a file starts with. A TensorBoard that is watching forgets what it has read of `step` and later ones. */
export const opening = (wallTime: number, step: number): Buffer =>
  Buffer.concat([
    record(wallTime, 0, (event) => event.writeStringField(FIELDS.event.fileVersion, "brain.Event:2")),
    record(wallTime, step, (event) =>
      event.writeMessage(FIELDS.event.sessionLog, () => event.writeVarintField(FIELDS.sessionLog.status, START), null),
    ),
  ]);

export type Scalar = readonly [tag: string, value: number];

export function scalarsRecord(wallTime: number, step: number, scalars: readonly Scalar[]): Buffer {
  function writeValue([tag, value]: Scalar, into: PbfWriter): void {
    into.writeStringField(FIELDS.value.tag, tag);
    into.writeFloatField(FIELDS.value.simpleValue, value);
  }
  function writeSummary(all: readonly Scalar[], into: PbfWriter): void {
    for (const scalar of all) into.writeMessage(FIELDS.summary.value, writeValue, scalar);
  }
  return record(wallTime, step, (event) => event.writeMessage(FIELDS.event.summary, writeSummary, scalars));
}

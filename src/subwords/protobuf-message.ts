import { PbfReader } from "pbf";

const WireType = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 } as const;

type Value = number | Uint8Array;

/** A byte order mark at the start of a piece is part of the piece. */
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** The fields of one protobuf message, by number. It throws on malformed bytes, which `pbf` alone would read past. */
export class ProtobufMessage {
  private readonly fields = new Map<number, Value[]>();

  constructor(bytes: Uint8Array) {
    const reader = new PbfReader(bytes);
    while (reader.pos < bytes.length) {
      const field = reader.nextField();
      if (field === 0) throw new Error("a field has no number");
      const value = readValue(reader);
      if (reader.pos > bytes.length) throw new Error("a field runs past the end");
      const values = this.fields.get(field);
      if (values === undefined) this.fields.set(field, [value]);
      else values.push(value);
    }
  }

  number(field: number): number | undefined {
    const value = this.fields.get(field)?.at(-1);
    if (typeof value === "object") throw new Error(`field ${field} is not a number`);
    return value;
  }

  boolean(field: number): boolean | undefined {
    const value = this.number(field);
    return value === undefined ? undefined : value !== 0;
  }

  bytes(field: number): Uint8Array | undefined {
    return this.repeatedBytes(field).at(-1);
  }

  string(field: number): string | undefined {
    const bytes = this.bytes(field);
    return bytes && utf8.decode(bytes);
  }

  message(field: number): ProtobufMessage | undefined {
    const bytes = this.bytes(field);
    return bytes && new ProtobufMessage(bytes);
  }

  repeatedBytes(field: number): Uint8Array[] {
    const values = this.fields.get(field) ?? [];
    if (!values.every((value) => typeof value === "object")) throw new Error(`field ${field} is a number`);
    return values;
  }
}

/** Fixed-width values are read as floating point: SentencePiece has no other kind. */
function readValue(reader: PbfReader): Value {
  switch (reader.type) {
    case WireType.varint:
      return reader.readVarint(true);
    case WireType.fixed64:
      return reader.readDouble();
    case WireType.bytes:
      return reader.readBytes();
    case WireType.fixed32:
      return reader.readFloat();
    default:
      throw new Error("a field is of no known kind");
  }
}

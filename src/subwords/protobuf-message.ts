import { PbfReader } from "pbf";

const WireType = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 } as const;

/** A byte order mark at the start of a piece is part of the piece. */
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * One protobuf message, whose fields are found by number when they are asked for. It throws on malformed bytes, which
 * `pbf` alone would read past.
 */
export class ProtobufMessage {
  static of(bytes: Uint8Array): ProtobufMessage {
    // Views of a Node Buffer are several times slower to make than plain ones.
    const plain = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
    return new ProtobufMessage(new PbfReader(plain), 0, bytes.length);
  }

  private constructor(
    private readonly reader: PbfReader,
    private readonly start: number,
    private readonly end: number,
  ) {}

  integer(field: number): number | undefined {
    return this.seekLast(field, WireType.varint)?.readVarint(true);
  }

  float(field: number): number | undefined {
    return this.seekLast(field, WireType.fixed32)?.readFloat();
  }

  boolean(field: number): boolean | undefined {
    return this.seekLast(field, WireType.varint)?.readBoolean();
  }

  bytes(field: number): Uint8Array | undefined {
    return this.seekLast(field, WireType.bytes)?.readBytes();
  }

  string(field: number): string | undefined {
    const bytes = this.bytes(field);
    return bytes && utf8.decode(bytes);
  }

  message(field: number): ProtobufMessage | undefined {
    return this.messages(field).at(-1);
  }

  messages(field: number): ProtobufMessage[] {
    const { reader } = this;
    const messages: ProtobufMessage[] = [];
    for (reader.pos = this.start; this.seekNext(field, WireType.bytes); ) {
      const length = reader.readVarint();
      messages.push(new ProtobufMessage(reader, reader.pos, reader.pos + length));
      this.advance(length);
    }
    return messages;
  }

  /** The reader, standing at the field's value. The last value counts, if there are several. */
  private seekLast(field: number, type: number): PbfReader | undefined {
    const { reader } = this;
    let found = -1;
    for (reader.pos = this.start; this.seekNext(field, type); this.skipValue(type)) found = reader.pos;
    reader.pos = found;
    return found < 0 ? undefined : reader;
  }

  private seekNext(field: number, type: number): boolean {
    while (this.reader.pos < this.end) {
      const key = this.reader.readVarint();
      if (key < 8) throw new Error("a field has no number");
      if (key === 8 * field + type) return true;
      if (key >>> 3 === field) throw new Error(`field ${field} is of the wrong kind`);
      this.skipValue(key & 7);
    }
    return false;
  }

  private skipValue(type: number): void {
    if (type === WireType.fixed32) this.advance(4);
    else if (type === WireType.fixed64) this.advance(8);
    else if (type === WireType.bytes) this.advance(this.reader.readVarint());
    else if (type === WireType.varint) {
      this.reader.readVarint();
      this.advance(0);
    } else throw new Error("a field is of no known kind");
  }

  private advance(length: number): void {
    if (length < 0 || this.reader.pos + length > this.end) throw new Error("a field runs past the end");
    this.reader.pos += length;
  }
}

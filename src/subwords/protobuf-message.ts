import { PbfReader } from "pbf";

const WireType = { varint: 0, fixed64: 1, bytes: 2, fixed32: 5 } as const;

const SPACE = 0x20;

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

  /** The message without the values of this field that it starts with. Its other fields are then found sooner. */
  after(field: number): ProtobufMessage {
    const { reader, end } = this;
    let start = this.start;
    for (reader.pos = start; start < end && reader.readVarint() === 8 * field + WireType.bytes; start = reader.pos) {
      this.advance(reader.readVarint());
    }
    return new ProtobufMessage(reader, start, end);
  }

  /**
   * For the messages of a field, each with a string, a float and an integer as its fields 1 to 3. A vocabulary is tens of
   * thousands of them, so they are read in one pass, and their strings are decoded in one call.
   */
  triples<Item>(field: number, make: (text: string, float?: number, integer?: number) => Item): Item[] {
    const { reader } = this;
    const { buf: bytes } = reader;
    // Each string is followed by a space, so that none completes a character of another.
    const joined = new Uint8Array(this.end - this.start);
    const ends: number[] = [];
    const [floats, integers]: (number | undefined)[][] = [[], []];
    let [used, units] = [0, 0];
    for (reader.pos = this.start; this.seekNext(field, WireType.bytes); ) {
      const length = reader.readVarint();
      const end = reader.pos + length;
      this.advance(length);
      let from = 0;
      let to = 0;
      let float: number | undefined;
      let integer: number | undefined;
      for (reader.pos = end - length; reader.pos < end; ) {
        const key = reader.readVarint();
        if (key === 8 + WireType.bytes) {
          const size = reader.readVarint();
          from = reader.pos;
          this.advance(size);
          to = reader.pos;
        } else if (key === 16 + WireType.fixed32 && reader.pos + 4 <= end) float = reader.readFloat();
        else if (key === 24 + WireType.varint) integer = reader.readVarint(true);
        else if (key < 32) throw new Error(`field ${key >>> 3} of an entry is malformed`);
        else this.skipValue(key & 7);
      }
      if (reader.pos > end) throw new Error("a field runs past the end");
      for (let i = from; i < to; i++) {
        const byte = bytes[i];
        joined[used++] = byte;
        if ((byte & 0xc0) !== 0x80) units += byte < 0xf0 ? 1 : 2;
      }
      joined[used++] = SPACE;
      ends.push(units++);
      floats.push(float);
      integers.push(integer);
    }
    const text = utf8.decode(joined.subarray(0, used));
    return ends.map((end, i) => make(text.slice(i === 0 ? 0 : ends[i - 1] + 1, end), floats[i], integers[i]));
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

/**
 * The part of Python's pickle format that `torch.save` uses. A pickle is a program for a stack machine that may call any
 * Python function. Here it can reach only what the caller's `find` hands out, so a file can run no code of its own.
 */

export interface PickleWorld {
  /** What a name such as "collections.OrderedDict" stands for. A function is given its arguments as one list. */
  find(name: string): unknown;
  /** What a persistent id stands for: something that is kept outside the pickle. */
  resolve(id: unknown): unknown;
}

/** Reads pickles that follow one another. Tuples and lists become arrays, and dictionaries Maps. */
export class Unpickler {
  position = 0;
  private stack: unknown[] = [];
  /** The stacks that were set aside by marks. */
  private readonly outerStacks: unknown[][] = [];
  private readonly memo = new Map<number, unknown>();

  constructor(
    private readonly bytes: Uint8Array,
    private readonly world: PickleWorld,
  ) {}

  load(): unknown {
    this.memo.clear();
    for (let code = this.unsigned(1); code !== 0x2e /* STOP */; code = this.unsigned(1)) this.step(code);
    return this.pop(1)[0];
  }

  // biome-ignore format: a table reads best with a row for each opcode
  private step(code: number): unknown {
    const push = (value: unknown): unknown => this.stack.push(value);
    switch (code) {
      case 0x80: /* PROTO */            return this.take(1);
      case 0x95: /* FRAME */            return this.take(8);
      case 0x28: /* MARK */             return this.mark();
      case 0x4e: /* NONE */             return push(null);
      case 0x88: /* NEWTRUE */          return push(true);
      case 0x89: /* NEWFALSE */         return push(false);
      case 0x4b: /* BININT1 */          return push(this.unsigned(1));
      case 0x4d: /* BININT2 */          return push(this.unsigned(2));
      case 0x4a: /* BININT */           return push(this.signed(4));
      case 0x8a: /* LONG1 */            return push(this.signed(this.unsigned(1)));
      case 0x58: /* BINUNICODE */       return push(this.text(this.unsigned(4)));
      case 0x8c: /* SHORT_BINUNICODE */ return push(this.text(this.unsigned(1)));
      case 0x29: /* EMPTY_TUPLE */
      case 0x5d: /* EMPTY_LIST */       return push([]);
      case 0x7d: /* EMPTY_DICT */       return push(new Map());
      case 0x85: /* TUPLE1 */
      case 0x86: /* TUPLE2 */
      case 0x87: /* TUPLE3 */           return push(this.pop(code - 0x84));
      case 0x74: /* TUPLE */            return push(this.popToMark());
      case 0x61: /* APPEND */           return this.append(this.pop(1));
      case 0x65: /* APPENDS */          return this.append(this.popToMark());
      case 0x73: /* SETITEM */          return this.setItems(this.pop(2));
      case 0x75: /* SETITEMS */         return this.setItems(this.popToMark());
      case 0x71: /* BINPUT */           return this.memo.set(this.unsigned(1), this.stack.at(-1));
      case 0x72: /* LONG_BINPUT */      return this.memo.set(this.unsigned(4), this.stack.at(-1));
      case 0x94: /* MEMOIZE */          return this.memo.set(this.memo.size, this.stack.at(-1));
      case 0x68: /* BINGET */           return push(this.recall(this.unsigned(1)));
      case 0x6a: /* LONG_BINGET */      return push(this.recall(this.unsigned(4)));
      case 0x63: /* GLOBAL */           return push(this.find([this.line(), this.line()]));
      case 0x93: /* STACK_GLOBAL */     return push(this.find(this.pop(2)));
      case 0x51: /* BINPERSID */        return push(this.world.resolve(this.pop(1)[0]));
      case 0x52: /* REDUCE */           return push(this.call(this.pop(2)));
      case 0x62: /* BUILD */            return this.pop(1); // an object's attributes: only a state dict's notes
      default: throw this.malformed();
    }
  }

  private malformed(): Error {
    return new Error(`it is not a pickle of tensors, as byte ${this.position - 1} of the pickle shows`);
  }

  private take(count: number): Uint8Array {
    if (this.position + count > this.bytes.length) throw new Error("it is cut off");
    this.position += count;
    return this.bytes.subarray(this.position - count, this.position);
  }

  private unsigned(width: number): number {
    return this.take(width).reduceRight((value, byte) => value * 256 + byte, 0);
  }

  private signed(width: number): number {
    const value = this.unsigned(width);
    return value >= 256 ** width / 2 ? value - 256 ** width : value;
  }

  private text(length: number): string {
    return new TextDecoder().decode(this.take(length));
  }

  private line(): string {
    const end = this.bytes.indexOf(0x0a, this.position);
    return this.text((end < 0 ? this.bytes.length : end) + 1 - this.position).slice(0, -1);
  }

  private pop(count: number): unknown[] {
    if (this.stack.length < count) throw this.malformed();
    return this.stack.splice(-count);
  }

  private mark(): void {
    this.outerStacks.push(this.stack);
    this.stack = [];
  }

  private popToMark(): unknown[] {
    const [items, outer] = [this.stack, this.outerStacks.pop()];
    if (!outer) throw this.malformed();
    this.stack = outer;
    return items;
  }

  private append(items: unknown[]): void {
    const list = this.stack.at(-1);
    if (!Array.isArray(list)) throw this.malformed();
    for (const item of items) list.push(item);
  }

  private setItems(items: unknown[]): void {
    const dictionary = this.stack.at(-1);
    if (!(dictionary instanceof Map)) throw this.malformed();
    for (let i = 0; i < items.length; i += 2) dictionary.set(items[i], items[i + 1]);
  }

  private recall(key: number): unknown {
    if (!this.memo.has(key)) throw this.malformed();
    return this.memo.get(key);
  }

  private find([module, name]: unknown[]): unknown {
    if (typeof module !== "string" || typeof name !== "string") throw this.malformed();
    return this.world.find(`${module}.${name}`);
  }

  private call([callee, args]: unknown[]): unknown {
    if (typeof callee !== "function" || !Array.isArray(args)) throw this.malformed();
    return callee(args);
  }
}

import { tmpdir } from "node:os";
import { BlockFile } from "../../files/block-file.ts";
import type { NumberedBatch } from "../pair.ts";

/** Keeps batches on disk for a second pass, since a corpus may be a pipe, and may not fit in memory. */
export class Spool {
  private readonly file: BlockFile;

  constructor(folder = tmpdir()) {
    this.file = BlockFile.scratch(folder);
  }

  add(batch: NumberedBatch): void {
    this.file.append(Buffer.from(JSON.stringify(batch)));
  }

  *batches(): Generator<NumberedBatch> {
    for (let block = 0; block < this.file.length; block++)
      yield JSON.parse(Buffer.from(this.file.read(block).buffer).toString());
  }

  close(): void {
    this.file.close();
  }
}

import { DragomanError } from "../base/errors.ts";
import { blamingDamage } from "./damage.ts";
import { keysAndValuesOf, namesById, quoted, textOf } from "./json-vocabulary.ts";
import { PieceType, readSomePieces } from "./spm-file.ts";
import { ABSENT, StringTable } from "./string-table.ts";

export interface NamedFile {
  readonly bytes: Uint8Array;
  /** For messages. */
  readonly name: string;
}

export type Notify = (message: string) => void;

// Shares of a SentencePiece model's pieces that have no id. M2M100 lacks 0.3%.
const MISSING_WORTH_A_NOTICE = 0.2;
const MISSING_IN_A_MISMATCH = 0.9;
/** Enough to tell the share within a few percent, without slowing the start. */
const SAMPLED_PIECES = 2000;

/** A vocab.json: the ids of pieces, by name. */
export class NamedIds {
  /** By id. */
  readonly names: readonly string[];
  readonly table = new StringTable();

  /** Throws if the file is damaged. */
  constructor(bytes: Uint8Array) {
    this.names = namesById(keysAndValuesOf(textOf(bytes)));
    this.names.forEach((name, id) => {
      if (this.table.add(name, 0, name.length) !== id) throw new Error(`it gives ${quoted(name)} two ids`);
    });
  }

  /** The id, or ABSENT. */
  find(name: string): number {
    return this.table.find(name, 0, name.length);
  }

  required(name: string): number {
    if (this.find(name) === ABSENT) throw new Error(`it lacks the piece ${quoted(name)}`);
    return this.find(name);
  }
}

/** A piece without an id is read as the unknown token, so files from two models would turn text into nonsense. */
export function checkCoverage(model: NamedFile, idsName: string, ids: NamedIds, onNotice: Notify): void {
  const sample = blamingDamage(model.name, "a SentencePiece model", () => readSomePieces(model.bytes, SAMPLED_PIECES));
  const texts = sample.filter(({ type }) => type === PieceType.normal);
  const missing = texts.filter(({ text }) => ids.find(text) === ABSENT).length / texts.length;
  const finding = `${idsName} lacks about ${Math.round(100 * missing)}% of the pieces of ${model.name}`;
  if (missing >= MISSING_IN_A_MISMATCH) {
    throw new DragomanError(
      `${finding}, so they are not from the same model. Copy or download the model again, with all its files from one source.`,
    );
  }
  if (missing > MISSING_WORTH_A_NOTICE) {
    onNotice(`${finding}, so the model cannot read or write words that need them. They may be from different models.`);
  }
}

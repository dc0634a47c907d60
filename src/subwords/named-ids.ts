import { DragomanError } from "../errors.ts";
import { formatNumber } from "../wording.ts";
import { keysAndValuesOf, namesById, quoted, textOf } from "./json-vocabulary.ts";
import { type Piece, PieceType } from "./spm-file.ts";
import { ABSENT, StringTable } from "./string-table.ts";

export type Notify = (message: string) => void;

// Shares of a SentencePiece model's pieces that have no id. M2M100 lacks 0.3%: those that its training text never held.
const MISSING_WORTH_A_NOTICE = 0.2;
const MISSING_IN_A_MISMATCH = 0.9;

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
export function checkCoverage(
  pieces: readonly Piece[],
  ids: NamedIds,
  [model, vocabulary]: readonly { readonly name: string }[],
  onNotice: Notify,
): void {
  const texts = pieces.filter(({ type }) => type === PieceType.normal);
  const missing = texts.filter(({ text }) => ids.find(text) === ABSENT).length;
  const finding = `${vocabulary.name} lacks ${formatNumber(missing)} of the ${formatNumber(texts.length)} pieces of ${model.name}`;
  const remedy = "Copy or download the model again, with all its files from one source.";
  if (missing >= MISSING_IN_A_MISMATCH * texts.length) {
    throw new DragomanError(`${finding}, so they are not from the same model. ${remedy}`);
  }
  if (missing > MISSING_WORTH_A_NOTICE * texts.length) {
    onNotice(`${finding}, so the model cannot read or write words that need them. They may be from different models.`);
  }
}

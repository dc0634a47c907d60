/** How the subwords of each published family are made. OPUS-MT's are in marian.ts. */
import { byteLevelPieces } from "./byte-level.ts";
import type { FamilyName } from "./description.ts";
import type { NamedFile, Notify } from "./named-ids.ts";
import { type IsReserved, ownPieces, type Pieces, renamedPieces, shiftedPieces } from "./pieces.ts";

export interface Family {
  /** The vocabulary files, under the names that transformers gives them. */
  readonly files: readonly string[];
  open(files: readonly NamedFile[], isReserved: IsReserved, onNotice?: Notify): Pieces;
  /** Special tokens that the files list as ordinary pieces. */
  readonly reserved: RegExp;
  /** The special tokens that name a language. */
  readonly tag?: RegExp;
  /** The token that starts every sentence. */
  readonly begin?: string;
}

const FAIRSEQ_MODEL = "sentencepiece.bpe.model";
const FAIRSEQ_FILLER = /^(<mask>|madeupword\d+)$/;

export const FAMILIES: Readonly<Record<FamilyName, Family>> = {
  /** Also Flan-T5; mT5, whose sentinels are pieces; and MADLAD, whose tags are. */
  t5: {
    files: ["spiece.model"],
    open: ([model], isReserved) => ownPieces(model, isReserved),
    reserved: /^▁?<(extra_id_\d+|2[A-Za-z][\w-]+)>$/,
    tag: /^<2[a-z]{2,3}([_-][A-Za-z0-9]+)*>$/,
  },
  m2m100: {
    files: [FAIRSEQ_MODEL, "vocab.json"],
    open: ([model, ids], isReserved, onNotice) => renamedPieces(model, ids, isReserved, onNotice),
    reserved: FAIRSEQ_FILLER,
    tag: /^__[a-z][\w-]+__$/,
  },
  nllb: {
    files: [FAIRSEQ_MODEL],
    open: ([model], isReserved) => shiftedPieces(model, isReserved),
    reserved: FAIRSEQ_FILLER,
    tag: /^[a-z]{2,3}_[A-Z][a-z]{3}(_\w+)?$/,
  },
  mbart50: {
    files: [FAIRSEQ_MODEL],
    open: ([model], isReserved) => shiftedPieces(model, isReserved),
    reserved: FAIRSEQ_FILLER,
    tag: /^[a-z]{2,3}_[A-Z]{2}$/,
  },
  bart: {
    files: ["vocab.json", "merges.txt"],
    open: ([ids, merges], isReserved) => byteLevelPieces(ids, merges, isReserved),
    reserved: /^(<mask>|<\|endoftext\|>|madeupword\d+)$/,
    begin: "<s>",
  },
};

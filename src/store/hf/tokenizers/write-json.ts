/** Writes a SentencePiece model as a tokenizer.json, without which transformers needs the protobuf package. */
import { ModelType, PieceType, type SpmFile } from "../../../subwords/spm-file.ts";
import type { AddedToken } from "./settings.ts";

const METASPACE = { type: "Metaspace", replacement: "▁", prepend_scheme: "always", split: true };

export const asAddedToken = ({ content, special }: AddedToken): object => ({
  ...{ content, special, normalized: !special },
  ...{ single_word: false, lstrip: false, rstrip: false },
});

/** `names` is by the model's ids. `frame` is the special tokens round a sentence, with null for the sentence. */
export function toTokenizerJson(
  file: SpmFile,
  names: readonly string[],
  added: readonly AddedToken[],
  frame: readonly (string | null)[],
): object {
  const scores = new Map(file.pieces.map(({ text, score }) => [text, score]));
  const unknown = file.pieces.find(({ type }) => type === PieceType.unknown)?.text ?? "";
  const model =
    file.modelType === ModelType.unigram
      ? { type: "Unigram", unk_id: names.indexOf(unknown), vocab: names.map((name) => [name, scores.get(name) ?? 0]) }
      : {
          ...{ type: "BPE", unk_token: unknown, fuse_unk: true, merges: mergesOf(file) },
          vocab: Object.fromEntries(names.map((name, id) => [name, id])),
        };
  const map = Array.from(file.normalizationMap, (byte) => String.fromCharCode(byte)).join("");
  const steps = (sequence: string): object[] =>
    frame.map((id) =>
      id === null ? { Sequence: { id: sequence, type_id: 0 } } : { SpecialToken: { id, type_id: 0 } },
    );
  const specials = frame.flatMap((id) => (id === null ? [] : [[id, { id, ids: [names.indexOf(id)], tokens: [id] }]]));
  return {
    version: "1.0",
    added_tokens: added.map((token) => ({ id: token.id, ...asAddedToken(token) })),
    normalizer: map === "" ? null : { type: "Precompiled", precompiled_charsmap: btoa(map) },
    pre_tokenizer: { type: "Sequence", pretokenizers: [{ type: "WhitespaceSplit" }, METASPACE] },
    post_processor: {
      type: "TemplateProcessing",
      ...{ single: steps("A"), pair: [...steps("A"), ...steps("B")], special_tokens: Object.fromEntries(specials) },
    },
    decoder: METASPACE,
    model: { ...model, byte_fallback: file.byteFallback },
  };
}

/** SentencePiece may make a piece from any two that spell it, so each such pair is a merge of that piece's rank. */
function mergesOf({ pieces }: SpmFile): [string, string][] {
  const normal = pieces.filter(({ type }) => type === PieceType.normal).sort((a, b) => b.score - a.score);
  const known = new Set(normal.map(({ text }) => text));
  const merges: [string, string][] = [];
  for (const text of known) {
    for (let middle = 1; middle < text.length; middle++) {
      const [left, right] = [text.slice(0, middle), text.slice(middle)];
      if (known.has(left) && known.has(right)) merges.push([left, right]);
    }
  }
  return merges;
}

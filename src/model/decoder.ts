import type { Indices } from "../backends/matrix.ts";
import type { TokenList } from "../backends/packed.ts";
import { Arena } from "../ops/arena.ts";
import type { KeyLists, KeyValueCache } from "../ops/key-value-cache.ts";
import { packSentences } from "../ops/packing.ts";
import { ForgetfulPass, type Tensor } from "../ops/pass.ts";
import type { Candidates } from "../search/candidates.ts";
import { AttentionState, cacheFor } from "./attention-state.ts";
import { type DecoderState, NO_PAST } from "./decoder-state.ts";
import { SsruState } from "./ssru-state.ts";
import { TokenChooser } from "./token-chooser.ts";
import type { DecoderView, Transformer } from "./transformer.ts";

/** A sentence that the decoder holds. */
export interface Decoding {
  /** Where its source's keys and values lie. */
  readonly sourceRows: Int32Array;
  readonly shortlist?: Indices;
  /** Of its hypotheses in its last step. */
  pasts: ArrayLike<number>;
  position: number;
}

/** One sentence's part in a step. Each hypothesis continues one of the sentence's last step, or at first number 0. */
export interface Move {
  readonly sentence: Decoding;
  readonly hypotheses: readonly { readonly token: number; readonly parent: number }[];
}

/** Runs the decoder a token at a time. Sentences come and go between any two steps, and may sit steps out. */
export class Decoder {
  private readonly arena: Arena;
  private readonly sources: KeyValueCache;
  private readonly state: DecoderState;
  private readonly chooser: TokenChooser;
  private held = 0;

  constructor(
    private readonly model: Transformer,
    bannedTokens: readonly number[],
    commonTokens?: Int32Array,
  ) {
    this.arena = new Arena(model.backend);
    this.sources = cacheFor(model);
    this.state = model.architecture.ssru ? new SsruState(model) : new AttentionState(model);
    this.chooser = new TokenChooser(model, bannedTokens, commonTokens);
  }

  /** Encodes sentences. A shortlist holds the only tokens that its sentence may have, ascending. */
  admit(sources: readonly ArrayLike<number>[], shortlists: readonly (Int32Array | undefined)[] = []): Decoding[] {
    const { model, arena } = this;
    if (this.held === 0) model.weights.refresh();
    arena.reset();
    const packed = packSentences(new ForgetfulPass(arena), sources);
    const rows = arena.indices(this.sources.pool.take(packed.tokens.rows, arena));
    this.together(() => {
      const memory = model.encode(packed);
      for (let layer = 0; layer < model.config.decoderLayers; layer++) {
        this.sources.store(layer, rows, model.keysAndValues(memory, layer));
        packed.pass.carryOn(memory);
      }
    });
    this.held += sources.length;
    return packed.sentences.map(({ first, count }, i) => ({
      sourceRows: rows.values.slice(first, first + count),
      shortlist: this.chooser.list(shortlists[i]),
      pasts: [NO_PAST],
      position: 0,
    }));
  }

  /** The `count` likeliest next tokens of every hypothesis, in order. Sentences with a shortlist come last. */
  step(moves: readonly Move[], count: number): Candidates {
    const { top, shortlists } = this.advance(moves);
    return this.chooser.choose(top, count, shortlists);
  }

  /** A step up to the output layer. `top` has a row for every hypothesis, and lasts until the next call. */
  advance(moves: readonly Move[]): { top: Tensor; shortlists: TokenList[] } {
    const { model, arena, state } = this;
    arena.reset();
    const pass = new ForgetfulPass(arena);
    const rows = moves.reduce((sum, { hypotheses }) => sum + hypotheses.length, 0);
    const [tokens, positions, parents] = [new Int32Array(rows), new Int32Array(rows), new Int32Array(rows)];
    const shortlists: TokenList[] = [];
    let row = 0;
    for (const { sentence, hypotheses } of moves) {
      for (const { token, parent } of hypotheses) {
        tokens[row] = token;
        positions[row] = sentence.position;
        parents[row++] = sentence.pasts[parent];
      }
      if (sentence.shortlist) shortlists.push({ rows: hypotheses.length, tokens: sentence.shortlist });
      else if (shortlists.length > 0) throw new RangeError("Sentences with a shortlist must come last");
    }

    const { pasts, attend } = state.extend(pass, parents);
    const [seen, scoring] = [this.sourceLists(moves, rows), model.blocks.scoring("cross")];
    const target = { pass, tokens: arena.indices(tokens), positions: arena.indices(positions) };
    const viewOf = (layer: number): DecoderView => ({
      past: attend(layer),
      source: (q) => this.sources.attend(layer, q, scoring, seen),
    });
    const top = this.together(() => model.decode(target, viewOf));

    row = 0;
    for (const { sentence, hypotheses } of moves) {
      this.forget(sentence);
      sentence.pasts = pasts.subarray(row, row + hypotheses.length);
      sentence.position++;
      row += hypotheses.length;
    }
    return { top, shortlists };
  }

  /** Its memory serves the next sentence. */
  retire(sentence: Decoding): void {
    this.forget(sentence);
    for (let i = sentence.sourceRows.length - 1; i >= 0; i--) this.sources.pool.giveBack(sentence.sourceRows[i]);
    this.chooser.release(sentence.shortlist);
    this.held--;
  }

  /** Ends every sentence and returns the working memory, as is needed after a failure. It can be used again. */
  dispose(): void {
    for (const part of [this.arena, this.sources.pool, this.state, this.chooser]) part.dispose();
    this.held = 0;
  }

  private together<Result>(work: () => Result): Result {
    const { together } = this.model.backend;
    return together ? together(work) : work();
  }

  private forget({ pasts, position }: Decoding): void {
    if (position > 0) for (let i = 0; i < pasts.length; i++) this.state.release(pasts[i]);
  }

  /** A sentence's hypotheses share its one set of keys and values. */
  private sourceLists(moves: readonly Move[], rows: number): KeyLists {
    const keyRows = new Int32Array(moves.reduce((sum, { sentence }) => sum + sentence.sourceRows.length, 0));
    const lists = new Int32Array(2 * rows);
    let [first, place] = [0, 0];
    for (const { sentence, hypotheses } of moves) {
      keyRows.set(sentence.sourceRows, first);
      for (let i = 0; i < hypotheses.length; i++) {
        lists[place++] = first;
        lists[place++] = sentence.sourceRows.length;
      }
      first += sentence.sourceRows.length;
    }
    return { keyRows: this.arena.indices(keyRows), lists: this.arena.indices(lists, 2) };
  }
}

import { read, write } from "../backends/backend.ts";
import { type Matrix, rowsOf } from "../backends/matrix.ts";
import { Arena } from "../ops/arena.ts";
import { meanLogits } from "../ops/mean-logits.ts";
import type { Candidates } from "../search/candidates.ts";
import { Decoder, type Decoding, type Move } from "./decoder.ts";
import { TokenChooser } from "./token-chooser.ts";
import type { Transformer } from "./transformer.ts";

interface Member {
  readonly model: Transformer;
  readonly decoder: Decoder;
  readonly chooser: TokenChooser;
}

/**
 * Decodes as one model with the mean of several models' logits. They share a device and a vocabulary. Unlike a
 * `Decoder` it stores the logits, so an ensemble of one serves to sample from the whole vocabulary.
 */
export class Ensemble {
  private readonly members: Member[];
  private readonly arena: Arena;
  /** The first member's sentence stands for those of all. */
  private readonly held = new Map<Decoding, { readonly each: Decoding[]; readonly shortlist?: Int32Array }>();

  constructor(
    models: readonly Transformer[],
    private readonly bannedTokens: readonly number[],
  ) {
    this.arena = new Arena(models[0].backend);
    this.members = models.map((model) => ({
      model,
      decoder: new Decoder(model, bannedTokens),
      chooser: new TokenChooser(model, bannedTokens),
    }));
  }

  admit(sources: readonly ArrayLike<number>[], shortlists: readonly (Int32Array | undefined)[] = []): Decoding[] {
    const admitted = this.members.map(({ decoder }) => decoder.admit(sources));
    for (const [i, sentence] of admitted[0].entries()) {
      // One model alone takes no shortlist on a GPU either.
      const shortlist = this.arena.backend.packed && shortlists[i];
      this.held.set(sentence, { each: admitted.map((sentences) => sentences[i]), shortlist });
    }
    return admitted[0];
  }

  step(moves: readonly Move[], count: number): Candidates {
    const { arena, members } = this;
    const { backend } = arena;
    arena.reset();
    const opinions = members.map(({ model, decoder, chooser }, member) => {
      const own = moves.map(({ sentence: first, hypotheses }): Move => {
        const sentence = this.partsOf(first).each[member];
        const atStart = (): Move["hypotheses"] => hypotheses.map(({ parent }) => ({ token: model.startToken, parent }));
        return { sentence, hypotheses: sentence.position === 0 ? atStart() : hypotheses };
      });
      return { x: decoder.advance(own).top.value, layer: chooser.prepared().layer };
    });
    const logits = meanLogits(arena, opinions, backend.real);
    this.keepToShortlists(logits, moves);

    const best = {
      tokens: arena.matrix(logits.rows, count, "int32"),
      logProbabilities: arena.reals(logits.rows, count),
    };
    backend.kernels.topTokens({ logits, bans: members[0].chooser.prepared().bans, ...best });
    const [tokens, logProbabilities] = [read(backend, best.tokens), read(backend, best.logProbabilities)];
    const all = (row: number): Float64Array => {
      const each = new Float64Array(read(backend, rowsOf(logits, row, 1)));
      const logDenominator = each[tokens[row * count]] - logProbabilities[row * count];
      for (let token = 0; token < each.length; token++) each[token] -= logDenominator;
      for (const token of this.bannedTokens) each[token] = -Infinity;
      return each;
    };
    return { tokens, logProbabilities, all };
  }

  retire(sentence: Decoding): void {
    for (const [member, own] of this.partsOf(sentence).each.entries()) this.members[member].decoder.retire(own);
    this.held.delete(sentence);
  }

  dispose(): void {
    for (const part of [this.arena, ...this.members.flatMap(({ decoder, chooser }) => [decoder, chooser])])
      part.dispose();
    this.held.clear();
  }

  private partsOf(sentence: Decoding): { readonly each: Decoding[]; readonly shortlist?: Int32Array } {
    const parts = this.held.get(sentence);
    if (!parts) throw new RangeError("The ensemble does not hold this sentence");
    return parts;
  }

  /** It saves no time here, but a model must choose among the same tokens alone and in an ensemble. */
  private keepToShortlists(logits: Matrix, moves: readonly Move[]): void {
    const { backend } = this.arena;
    const [values, mask] = [new Float32Array(logits.columns), this.arena.reals(1, logits.columns)];
    let first = 0;
    for (const { sentence, hypotheses } of moves) {
      const { shortlist } = this.partsOf(sentence);
      if (shortlist) {
        values.fill(-Infinity);
        for (const token of shortlist) values[token] = 0;
        write(backend, mask, values);
        for (let i = 0; i < hypotheses.length; i++) backend.kernels.blend(rowsOf(logits, first + i, 1), 1, mask, 1);
      }
      first += hypotheses.length;
    }
  }
}

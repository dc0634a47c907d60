/**
 * Which of a model's cross-attention heads follow the words. Few do, and which ones differs from one set of weights to
 * the next. So a model is asked to copy a few names and numbers in a known order, and each head is weighed by how much
 * of its attention finds them.
 */
import type { Maps } from "../../model/attention-maps.ts";
import type { SubwordPair } from "../../subwords/subwords.ts";

const WORDS = "Tom 15 Paris 40 Peter 17 London 60".split(" ");
/** Some heads only step along the source, and fail once the words are in another order. */
const ORDERS = [
  [0, 1, 2, 3, 4, 5, 6, 7],
  [2, 3, 0, 1, 6, 7, 4, 5],
  [5, 2, 7, 0, 4, 1, 6, 3],
];
/** A head that finds half as much counts a sixteenth. */
const POWER = 4;
/** A head whose weight is under this share of the best one's is left out. */
const LEAST_SHARE = 0.01;

export interface Head {
  /** Among the heads of all layers. */
  readonly index: number;
  /** 0 if it looks at a token's origin while it predicts that token, and 1 if it does so when it is fed the token. */
  readonly delay: number;
  readonly weight: number;
}

/** The maps have a row for each target token and a column for each source token, and one more each for the end. */
export type CrossAttention = (source: readonly number[], target: readonly number[]) => Promise<Maps>;

export async function aligningHeads(subwords: SubwordPair, attend: CrossAttention, room: number): Promise<Head[]> {
  const tokensOf = (order: readonly number[], side: keyof SubwordPair): { id: number; word: number }[] =>
    [...order.map((word) => [word, WORDS[word]] as const), [-1, "."] as const]
      .flatMap(([word, text]) => subwords[side].encode(text).map((id) => ({ id, word })))
      .slice(0, room);
  const idsOf = (tokens: readonly { id: number }[]): number[] => tokens.map(({ id }) => id);

  const source = tokensOf(ORDERS[0], "source");
  const found: number[] = [];
  for (const order of ORDERS) {
    const target = tokensOf(order, "target");
    const maps = (await attend(idsOf(source), idsOf(target))).flat();
    for (let head = 0; head < 2 * maps.length; head++) {
      const [map, delay] = [maps[head >> 1], head % 2];
      found[head] ??= 0;
      for (const [t, { word }] of target.entries()) {
        for (const [s, origin] of source.entries()) {
          if (word >= 0 && origin.word === word) found[head] += map[(t + delay) * (source.length + 1) + s] || 0;
        }
      }
    }
  }
  const most = Math.max(...found);
  return found
    .map((each, head) => ({ index: head >> 1, delay: head % 2, weight: (each / most) ** POWER }))
    .filter(({ weight }) => weight >= LEAST_SHARE);
}

/** [target token][source token] */
export function weighted(cross: Maps, heads: readonly Head[], sources: number, targets: number): Float32Array[] {
  const maps = cross.flat();
  return Array.from({ length: targets }, (_, t) => {
    const row = new Float32Array(sources);
    for (const { index, delay, weight } of heads) {
      for (let s = 0; s < sources; s++) row[s] += weight * maps[index][(t + delay) * (sources + 1) + s];
    }
    return row;
  });
}

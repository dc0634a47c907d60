/** Opens a shortlist's file for a model, and refuses one that was made for another. It needs nothing from Node. */
import { DragomanError } from "../base/errors.ts";
import { keyOf } from "../base/random.ts";
import { counted, formatNumber } from "../base/wording.ts";
import { gunzipped } from "../files/gunzip.ts";
import type { Steering } from "../languages/steering.ts";
import type { SubwordPair, Subwords } from "../subwords/subwords.ts";
import { readLexicon } from "./binary.ts";
import { type Lexicon, Shortlist } from "./shortlist.ts";

export { lexiconBytes, mozillaBytes } from "./binary.ts";

/** Mozilla's largest take a twentieth of it. */
const MOST_UNPACKED_BYTES = 2 ** 28;
/** Vocabularies that were learned apart differ nearly everywhere, so there is no need to read all of them at each start. */
const SAMPLED_PIECES = 256;

const REMEDY = "Use this model's own shortlist, or learn one with `dragoman shortlist`.";

interface Model {
  /** What messages call it. */
  readonly name: string;
  readonly subwords: SubwordPair;
  readonly steering?: Steering;
}

function fingerprint(subwords: Subwords): number {
  let key = keyOf(subwords.size);
  const stride = Math.ceil(subwords.size / SAMPLED_PIECES);
  for (let id = 0; id < subwords.size; id += stride) {
    for (const letter of subwords.piece(id)) key = keyOf(key, letter.charCodeAt(0));
  }
  return key;
}

export const vocabularyOf = ({ source, target }: SubwordPair): string =>
  [source, target].map((side) => fingerprint(side).toString(16)).join("-");

export function shortlistOf(lexicon: Lexicon, { source, target }: SubwordPair): Shortlist {
  const isShared = source === target || fingerprint(source) === fingerprint(target);
  return new Shortlist(lexicon, { targetSize: target.size, isShared, endToken: source.endToken });
}

/** Why the lexicon cannot be this model's. */
function mismatch({ firstIds, offsets, targets, scope }: Lexicon, { subwords, steering }: Model): string | undefined {
  const { source, target } = subwords;
  if (offsets.length !== source.size + 1) {
    return `it has lists for ${counted(offsets.length - 1, "subword")}, and the model has ${formatNumber(source.size)}`;
  }
  if (firstIds > target.size || targets.some((id) => id >= target.size)) {
    return `it names subwords beyond the model's ${formatNumber(target.size)}`;
  }
  if (scope && scope.vocabulary !== vocabularyOf(subwords)) return "it was learned with other subwords";
  if (!scope && (steering || source.languageTags?.length)) {
    return "it does not say which of the model's languages it is for";
  }
  return undefined;
}

/** The bytes may be gzipped. A plain Error says how they are damaged. `path` is for messages. */
export async function openShortlist(bytes: Uint8Array, model: Model, path = "The shortlist"): Promise<Shortlist> {
  const lexicon = readLexicon(await gunzipped(bytes, MOST_UNPACKED_BYTES));
  const fault = mismatch(lexicon, model);
  if (fault) throw new DragomanError(`${path} is not for ${model.name}: ${fault}. ${REMEDY}`);
  return shortlistOf(lexicon, model.subwords);
}

/** A published model's subwords: its pieces, then tokens that were added to them, then rows that nothing uses. */
import { DragomanError } from "../base/errors.ts";
import { formatNumber } from "../base/wording.ts";
import type { Description, FamilyName } from "./description.ts";
import { FAMILIES } from "./families.ts";
import type { NamedFile, Notify } from "./named-ids.ts";
import type { Pieces } from "./pieces.ts";
import { breaksOutput, type Surface } from "./spelling.ts";
import { PieceType } from "./spm-file.ts";
import type { Subwords } from "./subwords.ts";
import { UserPieces } from "./user-pieces.ts";
import { WORD_MARK } from "./words.ts";

/** Models round their rows up, to a multiple of 128 or so. */
const MOST_UNUSED_ROWS = 512;

/** What `piece` gives for a row that nothing uses. */
export const unusedName = (token: number): string => `<unused_${token}>`;

export function openPublished(
  description: Description,
  named: (name: string) => NamedFile,
  onNotice?: Notify,
): Subwords {
  const family = FAMILIES[description.family as FamilyName];
  const { following = [], added = [], words = [] } = description;
  const isTag = (name: string): boolean => family.tag?.test(name) ?? false;
  const addedNames = new Set(added.map(([, name]) => name));
  const files = family.files.map(named);
  const pieces = family.open(
    files,
    (name) => family.reserved.test(name) || isTag(name) || addedNames.has(name),
    onNotice,
  );
  const { names, endToken, unknownToken } = pieces;

  const stated = new Set([...added, ...words].map(([, name]) => name));
  const wordsById = new Map(words);
  const extras = new Map([
    ...following.map((name, i) => [names.length + i, name] as const).filter(([, name]) => !stated.has(name)),
    ...added,
    ...words,
  ]);
  const size = description.size ?? names.length;
  checkRows(files[0].name, size, pieces, extras, (id, name) => isTag(name) || wordsById.has(id));

  const piece = (token: number): string => names[token] ?? extras.get(token) ?? unusedName(token);
  function surfaceOf(token: number): Surface | undefined {
    if (!(token >= 0 && token < size)) throw new RangeError(`${token} is not one of the ${size} subword ids`);
    if (token < names.length) return pieces.surfaceOf(token);
    const word = wordsById.get(token);
    return word && (pieces.spelt?.(word) ?? word);
  }
  const bannedTokens: number[] = [];
  const tags = new Map<string, number>();
  for (let token = 0; token < size; token++) {
    const surface = surfaceOf(token);
    if (surface === undefined && isTag(piece(token))) tags.set(piece(token), token);
    // The unknown token is allowed, as in transformers and CTranslate2: banning it would change what follows it.
    const isAllowed = token === endToken || (token === unknownToken && !pieces.spellsAll);
    if (surface === undefined ? !isAllowed : breaksOutput(pieces.shown?.(surface) ?? surface)) bannedTokens.push(token);
  }

  function encodeTag(tag: string): number[] {
    const token = tags.get(tag);
    if (token === undefined) throw new RangeError(`${tag} is not one of the ${tags.size} language tags`);
    // A tag that is a mere piece is read as the rest of a word, so the word's mark comes first.
    return extras.has(token) ? [token] : [names.indexOf(WORD_MARK), token];
  }
  return {
    ...{ size, endToken, bannedTokens, piece },
    unknownToken: pieces.spellsAll ? undefined : unknownToken,
    beginToken: family.begin === undefined ? undefined : names.indexOf(family.begin),
    ...(tags.size > 0 && { languageTags: [...tags.keys()], encodeTag }),
    // All of these families list their pieces commonest first.
    rank: (token) => token,
    encode: encoderOf(pieces, words),
    decode: (tokens) => pieces.join(tokens.flatMap((token) => surfaceOf(token) ?? [])),
  };
}

/** As in transformers, added words are found first, and each stretch between them is split as a text of its own. */
function encoderOf(pieces: Pieces, words: readonly (readonly [number, string])[]): (text: string) => number[] {
  if (words.length === 0) return pieces.encode;
  const finder = new UserPieces(words.map(([, text]) => ({ text, score: 0, type: PieceType.userDefined })));
  const { encode, spaceToken } = pieces;
  const idsOf = (stretch: string): number[] =>
    spaceToken !== undefined && stretch.endsWith(" ") ? [...encode(stretch), spaceToken] : encode(stretch);
  // The finder gives places in `words`. Ids pass through it as ~id.
  return (text) =>
    finder
      .splitRound(spaceToken === undefined ? text : text.trimEnd(), (stretch) => idsOf(stretch).map((token) => ~token))
      .map((found) => (found < 0 ? ~found : words[found][0]));
}

/** A special token that no translation needs may lack a row, as bart-large-cnn's "<mask>" does. */
function checkRows(
  fileName: string,
  rows: number,
  { names }: Pieces,
  extras: ReadonlyMap<number, string>,
  isNeeded: (id: number, name: string) => boolean,
): void {
  let [needed, named] = [names.length, names.length];
  if (names.at(-1) === "<mask>") needed--;
  for (const [id, name] of extras) {
    named = Math.max(named, id + 1);
    if (isNeeded(id, name)) needed = Math.max(needed, id + 1);
  }
  if (needed <= rows && rows <= named + MOST_UNUSED_ROWS) return;
  throw new DragomanError(
    `The tokenizer of ${fileName} has ${formatNumber(named)} subwords, but the model has ${formatNumber(rows)}, so they ` +
      "do not belong together. Copy or download the model again, with all its files from one source.",
  );
}

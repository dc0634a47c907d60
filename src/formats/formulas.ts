/** H₂O and m² are words that no translation changes. A footnote's mark is also raised, but is no part of its word. */

/** Characters that are set above or below the line. */
export interface Script {
  readonly isLowered: boolean;
  readonly text: string;
}

/** A format's own piece of a line: words, a script, or other markup. */
export interface Piece {
  readonly words?: string;
  readonly script?: Script;
}

const LAST_WORD = /[\p{Script=Latin}\p{Script=Greek}µ\d]+(?:[/·][\p{Script=Latin}\p{Script=Greek}µ]+)*$/u;
const FIRST_WORD = /^[\p{Script=Latin}\p{Script=Greek}\d]{1,12}/u;
const LONGEST_WORD = 24;
/** What is raised to a power: a number, a variable, a unit, or a ratio of them. */
const BASE = /(?:^|[\d/·])(?:\d|\p{L}|[kcdmµμn]m|ms|ft|yd|mi|kg|mol|mc|sin|cos|tan)$/u;
const CHARGE_OR_SIGN = /^\d?[+−–-]\d{0,3}$/;
const EXPONENT = /^[\p{L}\d+−–(/).,-]{1,8}$/u;

/** The raised ending of 3rd or 1er is read with its number, since each language writes its own. */
export const endsOrdinal = (before: string | undefined, raised: string): boolean =>
  /^(st|nd|rd|th|e|er|re|ère|ème)$/.test(raised) && /\d/.test(before?.at(-1) ?? "");

/** How many characters of the words before a script belong to its formula. Undefined if it is in none. */
function lengthOfBase(before: string, { isLowered, text }: Script): number | undefined {
  const end = before.slice(-LONGEST_WORD);
  const word = LAST_WORD.exec(end)?.[0];
  if (!word) return undefined;
  const isBase = (BASE.test(word) && !/['’].$/.test(end)) || /\d\s?in$/.test(end);
  return isLowered || CHARGE_OR_SIGN.test(text) || (isBase && EXPONENT.test(text)) ? word.length : undefined;
}

/** `cut` gives a part of a piece's words, and `join` makes one piece of a formula's. */
export function withFormulas<P extends Piece>(
  pieces: readonly P[],
  cut: (piece: P, start: number, end?: number) => P,
  join: (formula: readonly P[]) => P,
): P[] {
  const done: P[] = [];
  let formula: P[] = [];
  function close(): void {
    if (formula.length > 0) done.push(join(formula));
    formula = [];
  }

  for (const piece of pieces) {
    const last = done.at(-1);
    if (piece.script && formula.length === 0 && last?.words) {
      const length = lengthOfBase(last.words, piece.script);
      if (length) {
        done.pop();
        if (length < last.words.length) done.push(cut(last, 0, -length));
        formula.push(cut(last, -length));
      }
    }
    if (piece.script && formula.length > 0) {
      formula.push(piece);
      continue;
    }
    const length = formula.at(-1)?.script ? (FIRST_WORD.exec(piece.words ?? "")?.[0].length ?? 0) : 0;
    if (length > 0) formula.push(cut(piece, 0, length));
    if (length > 0 && length === piece.words?.length) continue;
    close();
    done.push(length > 0 ? cut(piece, length) : piece);
  }
  close();
  return done;
}

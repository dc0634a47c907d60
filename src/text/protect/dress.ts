/**
 * Models learn from ordinary sentences, and do far worse on a headline or a clause. So a text is dressed as
 * an ordinary sentence for the model, and the translation is given the text's own style.
 */
import { capitalised, needsNoSpaces } from "../letters.ts";
import type { Repertoire } from "../repertoire.ts";

const ENDING = /(?:[,;:，；：、]|[!?]{2,}|[！？]{2,}|\.\.\.|…)$/;
const STOP = / ?[.!?,;:…。！？，；：、]+$/;

export interface Dressed {
  readonly text: string;
  /** Gives a translation of `text` the style of the original. */
  undress(translation: string): string;
}

export interface Dress {
  /** A small first letter stays small. */
  readonly keepsCase: boolean;
  /** It gets no stop. */
  readonly isBare: boolean;
}

export function dressed(
  original: string,
  source: Repertoire,
  target: Repertoire,
  { keepsCase, isBare }: Dress,
): Dressed {
  const first = original.charAt(0);
  const raised =
    !keepsCase &&
    capitalised(first) !== first &&
    /^\p{Ll}+(?!\p{L})/u.test(original) &&
    source.knows(capitalised(first));
  let text = raised && capitalised(first).length === 1 ? capitalised(original) : original;

  const ending = ENDING.exec(text.slice(-300))?.[0] ?? (/[\p{L}\p{M}\p{N}]$/u.test(text.slice(-2)) ? "" : undefined);
  if (ending !== undefined) {
    const body = text.slice(0, text.length - ending.length);
    const plainStop = needsNoSpaces(body.at(-1)) ? "。" : ".";
    const stop = /[!?！？]/.test(ending) ? (/[?？]/.exec(ending)?.[0] ?? ending[0]) : plainStop;
    if (source.knows(stop)) text = body.trimEnd() + (isBare && stop === plainStop ? "" : stop);
  }

  return {
    text,
    undress(translation) {
      let styled = translation;
      if (raised) {
        styled = styled.replace(/^\p{Lu}\p{Ll}*(?!\p{L})/u, (word) => (word === "I" ? word : target.usualCase(word)));
      }
      if (ending === undefined) return styled;
      const body = styled.replace(STOP, "");
      return (
        body +
        (needsNoSpaces(body.at(-1))
          ? ending
          : ending.replace(/[^…]/g, (sign) => sign.normalize("NFKC")).replace("、", ","))
      );
    },
  };
}

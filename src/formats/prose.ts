import { hasLetter } from "../text/letters.ts";

/** Up to 399. With D and M, words such as "mix" would pass for numbers. */
const ROMAN = "(?=[clxvi])c{0,3}(x[cl]|l?x{0,3})(i[xv]|v?i{0,3})";
const NUMERAL = new RegExp(`^\\P{L}{0,4}(${ROMAN}|${ROMAN.toUpperCase()})\\P{L}{0,4}$`, "u");

/** Books number their chapters and first pages as "IV." or "(ii)". Given one alone, a model makes a word of it. */
export const isProse = (words: string): boolean => hasLetter(words) && !NUMERAL.test(words.trim());

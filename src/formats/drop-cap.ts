/** A large first letter belongs to its paragraph, and not to its word, which a translation may move. */
import { JOINING } from "../text/letters.ts";

const GOES_ON = new RegExp(`^${JOINING}`, "u");

/** A quotation mark before it is set large too. */
export const isOneLetter = (words: string): boolean => /^\P{L}{0,2}\p{L}\p{M}*$/u.test(words);

/** Whether these are a word's first letter, and the rest of that word and of its sentence. */
export const isInitial = (letter = "", rest = ""): boolean => isOneLetter(letter) && GOES_ON.test(rest);

/** What a drop cap takes of these words. It may be nothing. */
export const initialOf = (words: string): string => /^\P{L}{0,2}[\p{L}\p{N}]\p{M}*/u.exec(words)?.[0] ?? "";

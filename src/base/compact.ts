const LONGEST = 10_000;

/**
 * The same text, in one byte a letter if it can be. V8 keeps two for all that is cut from a text with one wide letter, and
 * Unicode's classes then match three times as slowly. A long text is left alone.
 */
export const compact = (text: string): string => (text.length > LONGEST ? text : text.split("").join(""));

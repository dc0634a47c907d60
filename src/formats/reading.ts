import { type RichText, tidy } from "../text/rich.ts";

/** The text without its wrapping and escapes, as a memory holds it. */
export const asRead = (text: RichText): RichText =>
  tidy(text.map((part) => (typeof part === "string" ? part : (part.reads ?? part))));

const reading = (text: RichText): string => JSON.stringify(asRead(text), ["written"]);

/** Whether two texts have the same words and codes, however they are wrapped and escaped. */
export const saysTheSame = (a: RichText, b: RichText): boolean => reading(a) === reading(b);

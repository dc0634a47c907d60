import { type RichText, tidy } from "../text/rich.ts";

const reading = (text: RichText): string =>
  JSON.stringify(tidy(text.map((part) => (typeof part === "string" ? part : (part.reads ?? part)))), ["written"]);

/** Whether two texts have the same words and codes, however they are wrapped and escaped. */
export const saysTheSame = (a: RichText, b: RichText): boolean => reading(a) === reading(b);

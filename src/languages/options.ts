import * as z from "zod";

const language = z.string({ error: 'must be a language such as "fr" or "pt-BR"' }).min(1).optional();

/** For the schemas of all the options that name languages. */
export const languageOptions = { source: language, target: language };

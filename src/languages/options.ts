import * as z from "zod/mini";

export const languageSchema = z.string({ error: 'must be a language such as "fr" or "pt-BR"' }).check(z.minLength(1));

/** For the schemas of all the options that name languages. */
export const languageOptions = { source: z.optional(languageSchema), target: z.optional(languageSchema) };

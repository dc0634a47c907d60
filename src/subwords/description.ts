/** What a published model's settings add to its vocabulary files. Stored beside them, it makes them enough. */
import * as z from "zod/mini";
import { oneOf, trueOrFalse, validated, wholeNumber } from "../base/validate.ts";
import { parseJson } from "../files/contents.ts";
import { blamingDamage } from "./damage.ts";
import type { NamedFile } from "./named-ids.ts";
import { bytesOf } from "./spelling.ts";
import { MAX_PIECE_LENGTH } from "./vocabulary.ts";

export const DESCRIPTION_FILE = "subwords.json";

const MOST_IDS = 2 ** 24;

const tokens = z.array(
  z.tuple([wholeNumber(0, MOST_IDS), z.string().check(z.minLength(1), z.maxLength(MAX_PIECE_LENGTH))]),
);

const descriptionSchema = z.strictObject({
  family: oneOf("marian", "t5", "m2m100", "nllb", "mbart50", "bart"),
  /** The model's rows. Marian's vocab.json has exactly as many ids, so it needs none of these. */
  size: z.optional(wholeNumber(1, MOST_IDS)),
  /** The names of the ids that follow the pieces, unless `added` says otherwise. */
  following: z.optional(z.array(z.string())),
  /** Special tokens whose ids the folder states. */
  added: z.optional(tokens),
  /** Text that a fine-tuned model was given ids for, such as "Ö". */
  words: z.optional(tokens),
  tidiesSpaces: z.optional(trueOrFalse),
});

export type Description = Readonly<z.infer<typeof descriptionSchema>>;
export type FamilyName = Exclude<Description["family"], "marian">;

export function readDescription({ bytes, name }: NamedFile): Description {
  return validated(
    descriptionSchema,
    blamingDamage(name, "JSON", () => parseJson(bytes)),
    name,
  );
}

export const writeDescription = (description: Description): Uint8Array => bytesOf(`${JSON.stringify(description)}\n`);

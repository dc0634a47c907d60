/** tokenizer_config.json, and the other files in which transformers has listed added tokens. */
import * as z from "zod/mini";
import { trueOrFalse, validated, wholeNumber } from "../../../base/validate.ts";
import { type Folder, pathOf, readJsonIn } from "../../folder.ts";
import { REMEDY } from "../shards.ts";

export const TOKENIZER_FILE = "tokenizer_config.json";
const ADDED_FILE = "added_tokens.json";
const SPECIAL_FILE = "special_tokens_map.json";

export interface AddedToken {
  readonly id: number;
  readonly content: string;
  readonly special: boolean;
}

export const tokenId = wholeNumber(0, 2 ** 24);
export const addedTokenSchema = z.object({
  content: z.string().check(z.minLength(1)),
  special: z._default(trueOrFalse, false),
});

const settingsSchema = z.object({
  tokenizer_class: z.nullish(z.string()),
  /** Written by transformers 5. */
  backend: z.nullish(z.string()),
  clean_up_tokenization_spaces: z.nullish(trueOrFalse),
  added_tokens_decoder: z.nullish(z.record(z.string().check(z.regex(/^\d{1,7}$/)), addedTokenSchema)),
  /** Marian's, and those of a model that was fine-tuned here. */
  source_lang: z.nullish(z.string()),
  target_lang: z.nullish(z.string()),
  // Marian
  separate_vocabs: z.nullish(trueOrFalse),
  // T5
  extra_ids: z.nullish(wholeNumber(0, 100_000)),
  // M2M100
  language_codes: z.nullish(z.string()),
  // NLLB
  legacy_behaviour: z.nullish(trueOrFalse),
});

export type TokenizerSettings = z.infer<typeof settingsSchema>;

async function readIfThere<Schema extends z.ZodMiniObject>(
  folder: Folder,
  name: string,
  schema: Schema,
): Promise<z.infer<Schema>> {
  return validated(
    schema,
    (await folder.has(name)) ? await readJsonIn(folder, name, REMEDY) : {},
    pathOf(folder, name),
  );
}

export const readSettings = (folder: Folder): Promise<TokenizerSettings> =>
  readIfThere(folder, TOKENIZER_FILE, settingsSchema);

/** The added tokens whose ids a folder states outside tokenizer.json. */
export async function readAddedTokens(
  folder: Folder,
  { added_tokens_decoder: byId }: TokenizerSettings,
): Promise<AddedToken[]> {
  if (byId) return Object.entries(byId).map(([id, token]) => ({ id: Number(id), ...token }));
  const ids = Object.entries(await readIfThere(folder, ADDED_FILE, z.catchall(z.object({}), tokenId)));
  if (ids.length === 0) return [];
  // Its values are names, objects with a name, or lists of either.
  const specials = Object.values(await readIfThere(folder, SPECIAL_FILE, z.looseObject({})))
    .flat()
    .map((token) => addedTokenSchema.safeParse(token).data?.content ?? token);
  return ids.map(([content, id]) => ({ id, content, special: specials.includes(content) }));
}

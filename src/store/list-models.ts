/** The catalogue, beside what is in the cache. It never asks the Hub. */
import { join } from "node:path";
import * as z from "zod/mini";
import { validated } from "../base/validate.ts";
import { fieldOf } from "../files/contents.ts";
import { CATALOGUE, covering, type PublishedModel } from "../languages/catalogue.ts";
import { standardCode } from "../languages/language.ts";
import { isNonCommercial } from "../languages/licences.ts";
import { languageOptions } from "../languages/options.ts";
import { type Choice, choiceFor } from "./choice.ts";
import { cachedNames, jsonIn, ModelCache } from "./hub/cache.ts";
import { CONFIG_FILE } from "./stored-model.ts";

export interface ListModelsOptions {
  /** By default English, if there is a target. */
  readonly source?: string;
  readonly target?: string;
}

export interface ListedModel {
  /** On the Hugging Face Hub. */
  readonly name: string;
  /** BCP 47 tags. Absent where the catalogue does not list them. */
  readonly sources?: readonly string[];
  readonly targets?: readonly string[];
  /** Of the weights: exact if the model is cached, and otherwise an estimate. */
  readonly bytes: number;
  /** Absent where none is known. */
  readonly licence?: string;
  readonly nonCommercial: boolean;
  readonly cached: boolean;
  /** With a target: what `auto` takes first, and those that it goes on to. Absent from a model that must be named. */
  readonly auto?: "remembered" | "first" | "next";
}

const optionsSchema = z.strictObject(languageOptions);

/** The cache is shared with programs that keep all kinds of models in it. */
async function canTranslate(cache: ModelCache): Promise<boolean> {
  const config = await jsonIn(join(cache.snapshot((await cache.commit()) ?? ""), CONFIG_FILE));
  const isOwn = fieldOf(config, "formatVersion") !== undefined;
  return isOwn || /^(marian|m?t5|m2m_100|mbart)$/.test(String(fieldOf(config, "model_type")));
}

function placeIn({ names, remembered }: Choice, name: string): ListedModel["auto"] {
  if (name === names[0]) return remembered ? "remembered" : "first";
  return names.includes(name) ? "next" : undefined;
}

/** The published models for these languages, with `auto`'s first. With no languages, all of them and all that are cached. */
export async function listModels(options: ListModelsOptions = {}): Promise<ListedModel[]> {
  const { target, source = target && "en" } = validated(optionsSchema, options, "Model list options");
  const choice = source && target ? await choiceFor({ source, target }) : { names: [] };
  const inCache = await cachedNames();
  const models: Omit<PublishedModel, "isAutomatic">[] = covering(CATALOGUE, { source, target });
  const isListed = (name: string): boolean => models.some((model) => model.name === name);
  for (const name of source ? choice.names : inCache) {
    if (!isListed(name) && (source || (await canTranslate(new ModelCache(name))))) models.push({ name, bytes: 0 });
  }

  const listed: ListedModel[] = [];
  for (const { name, sources, targets, ...estimate } of models) {
    const cache = inCache.includes(name) ? new ModelCache(name) : undefined;
    const [cachedBytes, auto] = [await cache?.cachedBytes(), placeIn(choice, name)];
    const [bytes, licence] = [cachedBytes || estimate.bytes, (await cache?.licence()) ?? estimate.licence];
    if (bytes === 0 && !auto) continue;
    listed.push({
      ...{ name, sources: sources?.map(standardCode), targets: targets?.map(standardCode), bytes, licence },
      ...{ nonCommercial: isNonCommercial(licence), cached: Boolean(cachedBytes), auto },
    });
  }
  const rank = ({ auto }: ListedModel): number => (auto === undefined ? 2 : auto === "next" ? 1 : 0);
  return listed.sort((a, b) => rank(a) - rank(b));
}

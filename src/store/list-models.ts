/** The catalogue, beside what is in the cache. The list never asks the Hub. */
import { stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod/mini";
import { validated } from "../base/validate.ts";
import { fieldOf } from "../files/contents.ts";
import { CATALOGUE, covering, type PublishedModel } from "../languages/catalogue.ts";
import { type Languages, standardCode } from "../languages/language.ts";
import { isNonCommercial } from "../languages/licences.ts";
import { type Group, ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { languageOptions } from "../languages/options.ts";
import { pairFlag } from "../languages/pair.ts";
import { type Choice, choiceFor } from "./choice.ts";
import { cachedNames, jsonIn, ModelCache } from "./hub/cache.ts";
import { CONFIG_FILE, WEIGHTS_FILE } from "./stored-model.ts";

export interface ListModelsOptions {
  /** By default English, if there is a target. */
  readonly source?: string;
  readonly target?: string;
  /** A folder or a Hugging Face name, to describe in place of the list. It is opened, and so may be fetched. */
  readonly model?: string;
}

export interface ListedModel {
  /** On the Hugging Face Hub. */
  readonly name: string;
  /** BCP 47 tags. Absent where the catalogue does not list them. */
  readonly sources?: readonly string[];
  readonly targets?: readonly string[];
  /** Of a `model` that was named, such as "en-de", unless each of its sources goes to each of its targets. */
  readonly pairs?: readonly string[];
  /** Of the weights: exact if the model is cached, and otherwise an estimate. */
  readonly bytes: number;
  /** Absent where none is known. */
  readonly licence?: string;
  readonly nonCommercial: boolean;
  readonly cached: boolean;
  /** With a target: what `auto` takes first, and those that it goes on to. Absent from a model that must be named. */
  readonly auto?: "remembered" | "first" | "next";
}

const optionsSchema = z.strictObject({ ...languageOptions, model: z.optional(z.string()) });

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

/** Refuses languages that the model lacks. */
async function described(name: string, wanted: Partial<Languages>): Promise<ListedModel> {
  const { openModel } = await import("./open.ts");
  const languages = new ModelLanguages(statedLanguages(await openModel(name, { ...wanted, shortlist: false })));
  languages.choose(wanted);
  const { groups } = languages;
  const all = (side: keyof Group): string[] | undefined =>
    groups.length > 0 ? [...new Set(groups.flatMap((group) => group[side].map(standardCode)))] : undefined;
  const pairs = groups.map(({ sources: [source], targets: [target] }) => pairFlag({ source, target }));
  const cache = (await cachedNames()).includes(name) ? new ModelCache(name) : undefined;
  const bytes =
    (await cache?.cachedBytes()) ?? (await stat(join(name, WEIGHTS_FILE)).catch(() => undefined))?.size ?? 0;
  const licence = await cache?.licence();
  return {
    ...{ name, sources: all("sources"), targets: all("targets"), pairs: pairs.length > 1 ? pairs : undefined },
    ...{ bytes, licence, nonCommercial: isNonCommercial(licence), cached: cache !== undefined },
  };
}

/** The published models for these languages, with `auto`'s first. With no languages, all of them and all that are cached. */
export async function listModels(options: ListModelsOptions = {}): Promise<ListedModel[]> {
  const { target, source = target && "en" } = validated(optionsSchema, options, "Model list options");
  if (options.model !== undefined) return [await described(options.model, { source: options.source, target })];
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

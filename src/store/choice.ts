/** What `auto` can pick for two languages, and what it has picked before. */
import { join } from "node:path";
import { cacheFolder } from "../backends/sources.ts";
import { DragomanError } from "../base/errors.ts";
import { CATALOGUE, covering } from "../languages/catalogue.ts";
import { type Languages, nameOf, standardCode } from "../languages/language.ts";
import { isHubName, ModelCache, textIn } from "./hub/cache.ts";
import { offlineBy } from "./hub/environment.ts";

export const describeDirection = ({ source, target }: Languages): string => `${nameOf(source)} to ${nameOf(target)}`;

/** Holds a model's name. With a file for each direction, processes never undo one another's choices. */
export function choiceFile({ source, target }: Languages): string {
  const [from, to] = [source, target].map((code) => standardCode(code).replace(/[^\w-]/g, "-"));
  return join(cacheFolder(), "auto", `${from}_${to}.txt`);
}

export interface Choice {
  /** In the order in which to try them. */
  readonly names: readonly string[];
  /** If present, it is the first of them. */
  readonly remembered?: string;
  /** The first of them that is in the cache. */
  readonly cached?: string;
}

export async function choiceFor(languages: Languages): Promise<Choice> {
  if (standardCode(languages.source) === standardCode(languages.target)) {
    throw new DragomanError(
      `The source and the target are both ${nameOf(languages.source)}. Name the text's language with --source.`,
    );
  }
  const text = await textIn(choiceFile(languages));
  const remembered = isHubName(text) ? text : undefined;
  const automatic = CATALOGUE.filter(({ isAutomatic }) => isAutomatic);
  const listed = covering(automatic, languages).map(({ name }) => name);
  const names = [...new Set(remembered ? [remembered, ...listed] : listed)];
  const sizes = await Promise.all(names.map((name) => new ModelCache(name).cachedBytes()));
  const cached = names.find((_, index) => sizes[index] > 0);
  return { names: offlineBy() && cached && !remembered ? [cached] : names, remembered, cached };
}

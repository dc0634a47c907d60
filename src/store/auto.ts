/** `--model auto`: the first model in the catalogue that has the languages, and that the Hub will give. */
import { DragomanError, messageOf } from "../base/errors.ts";
import type { Languages } from "../languages/language.ts";
import { isNonCommercial } from "../languages/licences.ts";
import { choiceFile, choiceFor, describeDirection } from "./choice.ts";
import { placeText } from "./hub/cache.ts";
import { offlineBy } from "./hub/environment.ts";
import { Unavailable } from "./hub/failures.ts";
import { describeFound, type Found, openHubModel } from "./hub/open.ts";
import type { OpenOptions, StoredModel } from "./stored-model.ts";

async function remember(name: string, languages: Languages, { onNotice }: OpenOptions): Promise<void> {
  const file = choiceFile(languages);
  await placeText(file, `${name}\n`).then(
    () => onNotice?.(`This choice is remembered. To choose again, delete ${file}`),
    (error: unknown) => onNotice?.(`This choice cannot be remembered. ${messageOf(error)}`),
  );
}

export async function openAutomatically(options: OpenOptions): Promise<StoredModel> {
  const { source = "en", target, signal, onNotice } = options;
  if (target === undefined) {
    throw new DragomanError(
      "A model can be picked only for a target language. Name one, as in --target fr, or name a model with --model.",
    );
  }
  const languages = { source, target };
  const [direction, offline] = [describeDirection(languages), offlineBy()];
  const { names, remembered, cached } = await choiceFor(languages);
  const toOthers = "`dragoman models` lists those that can be named with --model";
  if (names.length === 0) {
    throw new DragomanError(`No model can be picked for ${direction}. Check the language codes. ${toOthers}.`);
  }
  if (offline && !cached) {
    throw new DragomanError(`No model for ${direction} is in the cache. Unset ${offline} to fetch ${names[0]}.`);
  }

  const answers: string[] = [];
  for (const [index, name] of names.entries()) {
    const onFound = (found: Found): void => {
      if (name !== remembered && isNonCommercial(found.licence)) {
        throw new DragomanError(`${name} is now under ${found.licence}, so it is used only when named with --model.`);
      }
      onNotice?.(`${found.isCached ? "Using" : "Fetching"} ${describeFound(name, found)} for ${direction}.`);
    };
    try {
      const model = await openHubModel(name, { ...options, onFound });
      // What happens to be cached is no choice to keep once the Hub can be asked.
      if (name !== remembered && !offline) await remember(name, languages, options);
      return model;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof Unavailable)) {
        if (!(error instanceof DragomanError) || !cached || cached === name) throw error;
        throw new DragomanError(`${error.message} Or use the model that is in the cache: --model ${cached}`);
      }
      answers.push(`"${error.answer}" for ${name}`);
      if (index + 1 < names.length) onNotice?.(`The Hub answers ${answers.at(-1)}, so ${names[index + 1]} is next.`);
    }
  }
  throw new DragomanError(
    `No model for ${direction} could be fetched: the Hub answers ${answers.join(", ")}. ` +
      `Check HF_TOKEN, and any proxy or mirror. ${toOthers}.`,
  );
}

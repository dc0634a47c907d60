/** T5's `task_specific_params`, which give the words that ask for each translation. */
import { fieldOf } from "../../../files/contents.ts";
import type { Languages } from "../../../languages/language.ts";
import { type Steering, tagFor } from "../../../languages/steering.ts";

export type Prefixes = Extract<Steering, { by: "prefix" }>["prefixes"];

export function prefixesIn(config: unknown): Prefixes {
  return Object.entries(fieldOf(config, "task_specific_params") ?? {}).flatMap(([task, settings]) => {
    const [, source, target] = /^translation_(.+?)_to_(.+)$/.exec(task) ?? [];
    const text = fieldOf(settings, "prefix");
    return source !== undefined && typeof text === "string" ? [{ source, target, text }] : [];
  });
}

export const tasksOf = (prefixes: Prefixes): Record<string, { prefix: string }> =>
  Object.fromEntries(
    prefixes.map(({ source, target, text }) => [`translation_${source}_to_${target}`, { prefix: text }]),
  );

/** Those of a model that was trained here in several directions, and exported. */
export const taggedDirectionsIn = (config: unknown): Languages[] =>
  prefixesIn(config).flatMap(({ source, target, text }) => (text.trim() === tagFor(target) ? { source, target } : []));

import type { Family } from "../family.ts";
import { bart, m2m100, marian, mbart, pegasus } from "./bart.ts";
import { mt5, t5 } from "./t5.ts";

/** By the `model_type` of config.json. */
export const FAMILIES: ReadonlyMap<string, Family> = new Map(
  Object.entries({ marian, t5, mt5, m2m_100: m2m100, mbart, bart, pegasus }),
);

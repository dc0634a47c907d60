/** What a model's file holds. A plain Error says how it is damaged. */
import { parseDocument } from "yaml";
import type { HostWeights } from "../../backends/quantize.ts";
import type { ModelConfig } from "../../model/config.ts";
import type { Slot } from "../../model/layout.ts";
import type { StoredPrecision } from "../../model/load.ts";
import { type Item, ItemType, readItems, textIn } from "./items.ts";
import { partsOf } from "./names.ts";
import { numbersOf } from "./numbers.ts";
import { configOf, SETTINGS_ITEM, type Settings, unsupportedIn } from "./settings.ts";

/** Mozilla's take 2 kB. */
const MOST_SETTINGS_BYTES = 2 ** 15;

/** How files start that are easily taken for the model. */
const OTHER_KINDS = {
  "28b52ffd": "it is packed with Zstandard, so unpack it with unzstd",
  "504b0304": "it is a zip or .npz file, and only Marian's .bin is read, which marian-conv makes",
  f5173401: "it is a shortlist",
};

function settingsIn(items: ReadonlyMap<string, Item>): Settings {
  const item = items.get(SETTINGS_ITEM);
  if (!item) throw new Error(`it lacks its settings, ${SETTINGS_ITEM}`);
  if (item.data.length > MOST_SETTINGS_BYTES) throw new Error(`its settings take over ${MOST_SETTINGS_BYTES} bytes`);
  const document = parseDocument(textIn(item.data), { logLevel: "error", prettyErrors: false });
  if (document.errors.length > 0) throw new Error(`its settings are not YAML (${document.errors[0].message})`);
  const settings: unknown = document.toJS({ maxAliasCount: 0 });
  if (typeof settings !== "object" || settings === null) throw new Error("its settings are not keys with values");
  return settings as Settings;
}

export class ModelFile {
  /** The first of its settings that Dragoman has no layer for. */
  readonly unsupported?: string;
  /** int8 if any of its matrices is. */
  readonly precision: StoredPrecision;
  private readonly items: ReadonlyMap<string, Item>;
  private readonly settings: Settings;

  constructor(bytes: Uint8Array) {
    const start = Array.from(bytes.subarray(0, 4), (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (start in OTHER_KINDS) throw new Error(OTHER_KINDS[start as keyof typeof OTHER_KINDS]);
    this.items = readItems(bytes);
    this.settings = settingsIn(this.items);
    this.unsupported = unsupportedIn(this.settings);
    this.precision = [...this.items.values()].some(({ type }) => type === ItemType.intgemm8) ? "int8" : "float32";
  }

  /** Its sizes have yet to be held to Dragoman's limits. */
  get config(): ModelConfig {
    return configOf(this.settings);
  }

  /** Looks at names and shapes alone, so that memory is never set aside on the word of wrong settings. */
  tensorsOf(config: ModelConfig, slot: Slot): Item[] {
    const { names, shape } = partsOf(config, slot);
    return names.map((name) => {
      const item = this.items.get(name);
      if (!item) throw new Error(`it lacks the tensor ${name}, which its settings call for`);
      const [found, expected] = [item.shape, shape].map((sizes) => `[${sizes.join(", ")}]`);
      if (found !== expected) throw new Error(`${name} is ${found}, but its settings call for ${expected}`);
      if (item.type === ItemType.int8) throw new Error(`${name} holds integers with no multiplier`);
      return item;
    });
  }

  numbersOf(config: ModelConfig, slot: Slot): HostWeights {
    return numbersOf(slot, this.tensorsOf(config, slot));
  }
}

import { DragomanError } from "../errors.ts";
import { openModelFolder } from "./model-folder.ts";
import type { StoredModel } from "./stored-model.ts";

export interface OpenOptions {
  readonly signal?: AbortSignal;
  /** Receives lines meant for a person. */
  readonly onNotice?: (message: string) => void;
}

/** Opens whatever a user calls a model. */
export function openModel(model: string | undefined, _options: OpenOptions = {}): Promise<StoredModel> {
  if (typeof model === "string") return openModelFolder(model);
  return Promise.reject(new DragomanError("No model was given. Name one, or make one with `dragoman train`."));
}

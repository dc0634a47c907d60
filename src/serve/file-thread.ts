/** Parsing a file can take seconds and much memory. In a thread of its own it holds up no request, and can be stopped. */
import { codeOf, DragomanError } from "../base/errors.ts";
import { startWorker } from "../base/threads.ts";
import type { Passage } from "../formats/format.ts";
import type { TranslatedFile } from "../formats/translate-file.ts";
import type { TextOptions } from "../text/options.ts";
import type { RichTranslation } from "../text/translation.ts";
import { whenAborted } from "../worker/aborts.ts";
import { type PackedError, packError, TextRefused, unpackError } from "../worker/messages.ts";
import { invalid } from "./refusal.ts";

const MOST_MEGABYTES = 1024;

export interface FileJob {
  readonly bytes: Uint8Array;
  readonly name: string;
  readonly target: string;
}

export type FinishedFile = Omit<TranslatedFile, "strings">;
type Search = Pick<TextOptions, "beam" | "alternatives">;

export type FromFileWorker =
  | {
      readonly kind: "texts";
      readonly id: number;
      readonly texts: readonly (string | Passage)[];
      readonly options: Search;
    }
  | { readonly kind: "file"; readonly file: FinishedFile }
  | { readonly kind: "failure"; readonly error: PackedError };

export interface FileTexts {
  readonly translations: RichTranslation[];
  /** The file's language, which may have been detected from these texts. */
  readonly source: string;
}

export type ToFileWorker = { readonly id: number } & (FileTexts | { readonly error: PackedError });

export async function translateInThread(
  job: FileJob,
  translate: (texts: readonly (string | Passage)[], options: Search) => Promise<FileTexts>,
  signal: AbortSignal,
): Promise<FinishedFile> {
  signal.throwIfAborted();
  const resourceLimits = { maxOldGenerationSizeMb: MOST_MEGABYTES };
  const worker = startWorker("file-worker", import.meta.url, { workerData: job, resourceLimits });
  const answer = (message: ToFileWorker): void => worker.postMessage(message);
  let unwatch: (() => void) | undefined;
  try {
    return await new Promise((resolve, reject) => {
      unwatch = whenAborted(signal, () => reject(signal.reason));
      worker.on("error", (error) => {
        const isTooLarge = codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY";
        reject(isTooLarge ? invalid(`the file needs over ${MOST_MEGABYTES} MB of memory. Send it in parts`) : error);
      });
      worker.on("exit", () => reject(new Error("The thread of a file ended without an answer.")));
      worker.on("message", (message: FromFileWorker) => {
        if (message.kind === "file") resolve(message.file);
        else if (message.kind === "failure") reject(blamingFile(unpackError(message.error)));
        else {
          const { id, texts, options } = message;
          translate(texts, options).then(
            (translated) => answer({ id, ...translated }),
            (error: unknown) =>
              error instanceof TextRefused ? answer({ id, error: packError(error) }) : reject(error),
          );
        }
      });
    });
  } finally {
    unwatch?.();
    await worker.terminate();
  }
}

/** A client has no flags to give. */
const blamingFile = (error: Error): Error =>
  error instanceof DragomanError ? invalid(error.message.replace(/, or ask for --format.*/, ".")) : error;

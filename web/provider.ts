/** All that the page knows of where its text is translated: on the server, or on the device. */
import type { Place } from "../src/formats/translate-file.ts";
import type { PackedAttention } from "../src/serve/attention.ts";
import type { ReplySentence } from "../src/serve/reply.ts";
import type { Warning } from "../src/text/translation.ts";
import type { Progress, Watchers } from "../src/worker/messages.ts";

export const ALTERNATIVES = 3;

export interface Language {
  readonly code: string;
  readonly name: string;
  readonly targets: readonly string[];
}

export interface Pair {
  readonly source: string;
  readonly target: string;
}

export interface Job extends Pair {
  readonly text: string;
}

export interface Result {
  readonly text: string;
  readonly warnings: readonly Warning[];
  readonly sentences: readonly ReplySentence[];
}

export interface Remark extends Place {
  readonly message: string;
  /** Of a string that was left out. */
  readonly source?: string;
}

export interface FileResult {
  readonly blob: Blob;
  readonly warnings: readonly Remark[];
  readonly leftOut: readonly Remark[];
}

export interface FileService {
  /** Such as ".docx". */
  readonly endings: readonly string[];
  translate(file: File, pair: Pair, watchers: Watchers): Promise<FileResult>;
}

export interface Session {
  readonly charLimit: number;
  /** The most texts in one call. */
  readonly batchLimit: number;
  /** A line about what does the work. */
  readonly engine?: string;
  /** It is the bundled one. */
  readonly hasSmallModel?: boolean;
  readonly files?: FileService;
  translate(texts: readonly string[], pair: Pair, signal: AbortSignal): Promise<readonly Result[]>;
  /** One entry for each part in which the text went through the model. */
  attend(job: Job, signal: AbortSignal): Promise<readonly PackedAttention[]>;
}

export interface Provider {
  readonly staysOnDevice: boolean;
  /** Known before the model is. The first is the source to start with. */
  languages(): Promise<Language[]>;
  /** `onDownload` counts bytes. Its total is 0 if the host does not tell it. */
  open(onDownload: (progress: Progress) => void): Promise<Session>;
}

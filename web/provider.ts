/** All that the page knows of where its text is translated: on the server, or on the device. */
import type { PackedAttention } from "../src/serve/attention.ts";
import type { Warning } from "../src/text/translation.ts";
import type { Progress } from "../src/worker/messages.ts";

export const ALTERNATIVES = 3;

export interface Language {
  readonly code: string;
  readonly name: string;
  readonly targets: readonly string[];
}

export interface Job {
  readonly text: string;
  readonly source: string;
  readonly target: string;
}

export interface Result {
  readonly text: string;
  readonly alternatives: readonly string[];
  readonly warnings: readonly Warning[];
}

export interface Session {
  readonly charLimit: number;
  /** A line about what does the work. */
  readonly engine?: string;
  translate(job: Job, signal: AbortSignal): Promise<Result>;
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

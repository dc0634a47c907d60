/** What report.html holds as JSON, for its script to draw. It imports only types, since the page and the run share it. */
import type { PackedMaps } from "../model/packed-maps.ts";

/** Of the element that holds the JSON. */
export const DATA_ID = "report-data";

export interface Validation {
  readonly loss: number;
  readonly bleu: number;
}

export type RunStatus =
  /** `writtenAt` is in milliseconds since 1970. */
  | { readonly state: "training"; readonly writtenAt: number }
  | { readonly state: "stopped" }
  /** The scores are those of the weights that became the model. */
  | { readonly state: "finished"; readonly validation?: Validation };

/** The steps since the point before, up to `step`. */
export interface TrainingPoint {
  readonly step: number;
  /** Their mean; null if none was finite. */
  readonly loss: number | null;
  readonly learningRate: number;
  readonly tokensPerSecond: number;
}

export interface Curves {
  readonly training: readonly TrainingPoint[];
  readonly validation: readonly (Validation & { readonly step: number })[];
  readonly targetTokens: number;
  /** In training steps alone. */
  readonly seconds: number;
}

export type AttentionKind = "cross" | "encoder" | "decoder";

export interface SampleAttention extends Readonly<Record<AttentionKind, PackedMaps>> {
  readonly sourcePieces: readonly string[];
  readonly outputPieces: readonly string[];
}

export interface Sample {
  readonly source: string;
  readonly output: string;
  readonly reference: string;
  /** Absent if it would make the page too large. */
  readonly attention?: SampleAttention;
}

export interface TextUsed {
  /** Without their folders. Empty if a program gave the pairs. */
  readonly files: readonly string[];
  readonly pairs: number;
}

export interface ReportData {
  readonly name: string;
  readonly languages?: { readonly source: string; readonly target: string };
  readonly corpus?: TextUsed;
  readonly validationText?: TextUsed & { readonly isHeldOut: boolean };
  /** The model that the run fine-tunes. */
  readonly from?: string;
  readonly device: string;
  readonly parameters: number;
  readonly settings: object;
  readonly status: RunStatus;
  readonly curves: Curves;
  readonly samplesFrom: "validation" | "training";
  readonly samples: readonly Sample[];
}

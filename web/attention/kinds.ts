import type { PackedAttention } from "../../src/serve/attention.ts";
import type { Job } from "../provider.ts";

/** The subwords that look, or those that are looked at. */
export interface Side {
  readonly title: string;
  readonly language: string;
  readonly pieces: readonly string[];
}

export interface Kind {
  readonly key: "cross" | "encoder" | "decoder";
  readonly name: string;
  readonly meaning: string;
  sidesOf(attention: PackedAttention, job: Job): [queries: Side, keys: Side];
}

export const CROSS: Kind = {
  key: "cross",
  name: "Cross-attention",
  meaning: "Point at a word of the translation to see which words of the source the decoder looked at to write it.",
  sidesOf: ({ source, target }, job) => [
    { title: "Translation", language: job.target, pieces: target },
    { title: "Source", language: job.source, pieces: source },
  ],
};

export const KINDS: readonly Kind[] = [
  CROSS,
  {
    key: "encoder",
    name: "Encoder",
    meaning: "Point at a word on the left to see which words of the source the encoder looked at to understand it.",
    sidesOf: ({ source }, job) => [
      { title: "Reading", language: job.source, pieces: source },
      { title: "Source", language: job.source, pieces: source },
    ],
  },
  {
    key: "decoder",
    name: "Decoder",
    meaning: "Point at a word on the left to see which of its earlier words the decoder looked at to write it.",
    sidesOf: ({ target }, job) => [
      { title: "Writing", language: job.target, pieces: target },
      { title: "Written before", language: job.target, pieces: ["<s>", ...target.slice(0, -1)] },
    ],
  },
];

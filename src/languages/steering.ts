/** How a model is told which languages to translate between. A model of one direction needs no telling. */
import * as z from "zod/mini";
import type { Languages } from "./language.ts";

export const steeringSchema = z.discriminatedUnion("by", [
  /** T5: words before each sentence, such as "translate English to German: ". */
  z.strictObject({
    by: z.literal("prefix"),
    prefixes: z.array(z.strictObject({ source: z.string(), target: z.string(), text: z.string() })),
  }),
  /** OPUS-MT, MADLAD and ours: one of the subwords' language tags starts each sentence, and names the target. */
  z.strictObject({
    by: z.literal("target-tag"),
    /** All that it was trained in. Unset, each of its sources goes to each tag's language. */
    directions: z.optional(z.array(z.strictObject({ source: z.string(), target: z.string() }))),
  }),
  /** M2M100, NLLB and mBART-50: the source's tag starts each sentence, and the decoder must first write the target's. */
  z.strictObject({
    by: z.literal("language-tokens"),
    /** The source's tag follows the end token instead, as in NLLB's `legacy_behaviour`. */
    sourceTagLast: z.optional(z.boolean()),
  }),
]);

export type Steering = Readonly<z.infer<typeof steeringSchema>>;

/** How Dragoman's own subwords name a target, which is also how OPUS-MT's do. */
export const tagFor = (language: string): string => `>>${language}<<`;

export const listedDirections = (steering: Steering | undefined): readonly Languages[] | undefined =>
  steering?.by === "target-tag" ? steering.directions : undefined;

/** What the routes answer. The OpenAPI description is made from these schemas, and the compiler holds them to the types. */
import * as z from "zod";
import { ATTENTION_LIMITS } from "./attention.ts";
import type { Detection } from "./detect.ts";
import { KEPT_MINUTES } from "./downloads.ts";
import type { FileReply } from "./file-service.ts";
import type { ReplyAlternative, ReplySentence, TranslateReply } from "./reply.ts";

const strings = z.array(z.string());
const perText = <Schema extends z.ZodType>(schema: Schema) => z.union([schema, z.array(schema)]);

const detection = z.object({
  confidence: z.number().min(0).max(100),
  language: z.string(),
}) satisfies z.ZodType<Detection>;
const language = z.object({ code: z.string(), name: z.string() });

const maps = z
  .array(z.array(z.string().meta({ contentEncoding: "base64" })))
  .describe("By layer and head: [queries, keys], row after row, with a weight from 0 to 255 in each byte.");
const attention = z.object({ source: strings, target: strings, encoder: maps, decoder: maps, cross: maps });
const warning = z.object({ kind: z.string(), line: z.int(), message: z.string(), item: z.string().optional() });
const confidence = z.number().min(0).max(1);
const alternative = z.object({
  text: z.string(),
  confidence,
  warnings: z.array(warning),
} satisfies Record<keyof ReplyAlternative, z.ZodType>);
const sentence = z.object({
  source: z.string(),
  start: z.int().describe("Where its text starts in translatedText, in UTF-16 units."),
  ...alternative.shape,
  alternatives: z.array(alternative),
} satisfies Record<keyof ReplySentence, z.ZodType>);

const translation = z.object({
  translatedText: perText(z.string()).describe("Like each field here, a list if q is."),
  confidence: perText(confidence).describe("How likely the translation is to be sound. Below 0.5 it is doubtful."),
  detectedLanguage: perText(detection).optional().describe("If source is auto."),
  alternatives: perText(strings).optional().describe("If any were asked for. HTML gets none."),
  alternativeDetails: perText(z.array(alternative)).optional().describe("The same, each with its own doubts."),
  warnings: perText(z.array(warning)).optional().describe("If there are any."),
  sentences: perText(z.array(sentence)).optional().describe("If asked for. What lies between them was copied."),
  attention: z
    .array(attention)
    .optional()
    .describe(
      `If asked for: the subwords and weights of the first sentences, up to ${ATTENTION_LIMITS.weights} weights.`,
    ),
} satisfies Record<keyof TranslateReply, z.ZodType>);

const place = z.object({ key: z.string().optional(), line: z.int(), member: z.string().optional() });
const file = z.object({
  translatedFileUrl: z.string().describe(`Whoever has it can fetch the file, for up to ${KEPT_MINUTES} minutes.`),
  warnings: z.array(warning.extend(place.shape)).optional().describe("If there are any."),
  leftOut: z
    .array(place.extend({ source: z.string(), message: z.string() }))
    .optional()
    .describe("The strings that got no translation, if there are any."),
} satisfies Record<keyof FileReply, z.ZodType>);

const frontendSettings = z.object({
  ...{ charLimit: z.int(), frontendTimeout: z.int(), apiKeys: z.boolean(), keyRequired: z.boolean() },
  ...{ suggestions: z.boolean(), filesTranslation: z.boolean(), supportedFilesFormat: strings },
  ...{ batchLimit: z.int(), fileLimit: z.int(), bundledModel: z.boolean() },
  language: z.object({ source: language, target: language }),
});

export type FrontendSettings = z.infer<typeof frontendSettings>;

export const REPLIES = {
  translation,
  file,
  frontendSettings,
  detections: z.array(detection),
  languages: z.array(language.extend({ targets: strings })),
  health: z.object({ status: z.literal("ok") }),
  failure: z.object({
    error: z.string(),
    code: z.string().optional().describe("api_key_missing or api_key_invalid, where that is the cause."),
  }),
};

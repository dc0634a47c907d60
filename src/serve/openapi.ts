/** The server's description in OpenAPI 3.1. */
import { VERSION } from "../version.ts";
import { ATTENTION_LIMITS } from "./attention.ts";
import type { Settings } from "./options.ts";
import { MOST_ALTERNATIVES } from "./parameters.ts";

const string = { type: "string" };
const boolean = { type: "boolean" };
const integer = { type: "integer" };
const listOf = (items: object): object => ({ type: "array", items });
const record = (required: object, optional: object = {}): object => ({
  type: "object",
  properties: { ...required, ...optional },
  required: Object.keys(required),
});
const perText = (schema: object, description: string): object => ({ anyOf: [schema, listOf(schema)], description });

const detection = record({ confidence: { type: "number", minimum: 0, maximum: 100 }, language: string });
const language = { code: string, name: string };

const reply = (description: string, schema: object): object => ({
  description,
  content: { "application/json": { schema } },
});
const failure = (description: string): object => reply(description, record({ error: string }));

const KEY_FAILURES = {
  400: failure("The request is wrong, is past a limit, or lacks the key."),
  403: failure("The key is wrong."),
};
const FAILURES = {
  ...KEY_FAILURES,
  429: { ...failure("The server is busy."), headers: { "Retry-After": { description: "Seconds.", schema: integer } } },
  500: failure("The server failed."),
};

const ENCODINGS = ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"];

const get = (summary: string, schema: object, failures: object = {}): object => ({
  get: { summary, responses: { 200: reply("OK", schema), ...failures } },
});

const maps = {
  ...listOf(listOf({ ...string, contentEncoding: "base64" })),
  description: "By layer and head: [queries, keys], row after row, with a weight from 0 to 255 in each byte.",
};
const ATTENTION = {
  ...listOf(record({ source: listOf(string), target: listOf(string), encoder: maps, decoder: maps, cross: maps })),
  description: `If asked for: the subwords and weights of the first sentences, up to ${ATTENTION_LIMITS.weights} weights.`,
};

const TRANSLATION = record(
  { translatedText: perText(string, "Like each field here, a list if q is.") },
  {
    detectedLanguage: perText(detection, "If source is auto. A list gets one language, repeated."),
    alternatives: perText(listOf(string), "If any were asked for. HTML gets none."),
    warnings: perText(listOf(record({ kind: string, line: integer, message: string })), "If there are any."),
    attention: ATTENTION,
  },
);

const FRONTEND_SETTINGS = record({
  ...{ charLimit: integer, frontendTimeout: integer, apiKeys: boolean, keyRequired: boolean },
  ...{ suggestions: boolean, filesTranslation: boolean, supportedFilesFormat: listOf(string) },
  language: record({ source: record(language), target: record(language) }),
});

export function openApi({ charLimit, batchLimit, apiKey }: Settings): object {
  const text = { ...string, maxLength: charLimit };
  const texts = { ...listOf(text), minItems: 1, maxItems: batchLimit };
  const q = { anyOf: [{ ...text, minLength: 1 }, texts], description: "A text or, in JSON, a list of texts." };
  const key = { ...string, description: "The server's key, if it has one. A bearer token does as well." };
  const security = apiKey === undefined ? [] : [{ bearer: [] }];

  function post(summary: string, required: object, optional: object, answer: object): object {
    const schema = record(required, { ...optional, api_key: key });
    const requestBody = { required: true, content: Object.fromEntries(ENCODINGS.map((type) => [type, { schema }])) };
    return { post: { summary, security, requestBody, responses: { 200: reply("OK", answer), ...FAILURES } } };
  }

  return {
    openapi: "3.1.0",
    info: { title: "Dragoman", version: VERSION, description: "Machine translation, in LibreTranslate's protocol." },
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
    paths: {
      "/translate": post(
        "Translate text",
        { q, source: { ...string, description: "A code from /languages, or auto." }, target: string },
        {
          format: { ...string, enum: ["text", "html"], default: "text" },
          alternatives: { ...integer, maximum: MOST_ALTERNATIVES, default: 0 },
          attention: {
            ...boolean,
            default: false,
            description: `For one text of at most ${ATTENTION_LIMITS.characters} characters.`,
          },
        },
        TRANSLATION,
      ),
      "/detect": post("Detect which of the server's languages a text is in", { q }, {}, listOf(detection)),
      "/languages": get("List the languages", listOf(record({ ...language, targets: listOf(string) }))),
      "/frontend/settings": get("Give the settings that a page needs", FRONTEND_SETTINGS),
      "/health": get("Say whether the server can translate", record({ status: { const: "ok" } }), {
        503: failure("The worker stopped, and a new one cannot load the models."),
      }),
      "/metrics": {
        get: {
          summary: "Give metrics for Prometheus",
          security,
          responses: { 200: { description: "OK", content: { "text/plain": { schema: string } } }, ...KEY_FAILURES },
        },
      },
    },
  };
}

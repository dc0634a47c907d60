/** The server's description in OpenAPI 3.1. */
import * as z from "zod";
import { VERSION } from "../base/version.ts";
import type { RequestSchemas } from "./parameters.ts";
import { REPLIES } from "./replies.ts";

function described(zod: z.ZodType): { schema: object } {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(zod, { io: "input" });
  return { schema };
}

const reply = (description: string, schema: z.ZodType, type = "application/json"): object => ({
  description,
  content: { [type]: described(schema) },
});
const failure = (description: string): object => reply(description, REPLIES.failure);

const KEY_FAILURES = {
  400: failure("The request is wrong, is past a limit, or lacks the key."),
  403: failure("The key is wrong."),
};
const FAILURES = {
  ...KEY_FAILURES,
  429: {
    ...failure("The server is busy."),
    headers: { "Retry-After": { description: "Seconds.", ...described(z.int()) } },
  },
  500: failure("The server failed."),
};

const ENCODINGS = ["application/json", "application/x-www-form-urlencoded", "multipart/form-data"];

const get = (summary: string, schema: z.ZodType, failures: object = {}): object => ({
  get: { summary, responses: { 200: reply("OK", schema), ...failures } },
});

export function openApi(requests: RequestSchemas, keyRequired: boolean, takesFiles: boolean): object {
  const key = z.string().optional().describe("The server's key, if it has one. A bearer token does as well.");
  const security = keyRequired ? [{ bearer: [] }] : [];

  function post(summary: string, request: z.ZodObject, answer: z.ZodType, encodings = ENCODINGS): object {
    const body = described(z.object({ ...request.shape, api_key: key }));
    const requestBody = { required: true, content: Object.fromEntries(encodings.map((type) => [type, body])) };
    return { post: { summary, security, requestBody, responses: { 200: reply("OK", answer), ...FAILURES } } };
  }

  const files = {
    "/translate_file": post("Translate a file", requests.file, REPLIES.file, ["multipart/form-data"]),
    "/download_file/{name}": {
      get: {
        summary: "Fetch a translated file",
        parameters: [{ name: "name", in: "path", required: true, ...described(z.string()) }],
        responses: {
          200: reply("OK", z.file(), "application/octet-stream"),
          404: failure("There is no such file, or it has expired."),
        },
      },
    },
  };

  return {
    openapi: "3.1.0",
    info: { title: "Dragoman", version: VERSION, description: "Machine translation, in LibreTranslate's protocol." },
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
    paths: {
      "/translate": post("Translate text", requests.translate, REPLIES.translation),
      "/detect": post("Detect a text's language", requests.detect, REPLIES.detections),
      ...(takesFiles && files),
      "/languages": get("List the languages", REPLIES.languages),
      "/frontend/settings": get("Give the settings that a page needs", REPLIES.frontendSettings),
      "/health": get("Say whether the server can translate", REPLIES.health, {
        503: failure("The worker stopped, and a new one cannot load the models."),
      }),
      "/metrics": {
        get: {
          summary: "Give metrics for Prometheus",
          security,
          responses: { 200: reply("OK", z.string(), "text/plain"), ...KEY_FAILURES },
        },
      },
    },
  };
}

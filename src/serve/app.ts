/** The routes. */
import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { FORMAT_ENDINGS } from "../formats/registry.ts";
import { nameOf } from "../languages/language.ts";
import { TextRefused } from "../worker/messages.ts";
import { WorkerStopped } from "../worker/thread.ts";
import { KEPT_MINUTES } from "./downloads.ts";
import { describeFailure } from "./failure.ts";
import { type Fields, readFields, readUpload } from "./fields.ts";
import type { FileService } from "./file-service.ts";
import type { Health } from "./health.ts";
import { checkKey } from "./key.ts";
import { createMetrics } from "./metrics.ts";
import { openApi } from "./openapi.ts";
import type { Settings } from "./options.ts";
import { PAGE_FILES, pageFile } from "./page.ts";
import { parametersOf, requestSchemas, withTexts } from "./parameters.ts";
import { Queue, type Ticket } from "./queue.ts";
import { Refusal } from "./refusal.ts";
import type { FrontendSettings } from "./replies.ts";
import type { Service } from "./service.ts";

type Env = { Bindings: HttpBindings };

/** nginx's status for a client that left before its reply. Only the metrics see it. */
const CLIENT_LEFT = 499;

const DOWNLOADS = "/download_file/";

/** Behind a proxy, the client knows the server by another address than its own. */
function originOf({ req }: Context<Env>): string {
  const url = new URL(req.url);
  const forwarded = (name: string): string => req.header(`x-forwarded-${name}`)?.split(",")[0].trim() ?? "";
  const scheme = forwarded("proto") === "https" ? "https:" : url.protocol;
  const host = /^[\w.:[\]-]+$/.test(forwarded("host")) ? forwarded("host") : url.host;
  return `${scheme}//${host}${/^(\/[\w.~-]+)+/.exec(forwarded("prefix"))?.[0] ?? ""}`;
}

export function createApp(
  { service, files, health }: { service: Service; files: FileService; health: Health },
  settings: Settings,
  onNotice?: (message: string) => void,
): Hono<Env> {
  const app = new Hono<Env>({ strict: false });
  const queue = new Queue(settings);
  const [metrics, schemas] = [createMetrics(queue), requestSchemas(settings)];
  const { directions } = service;

  const takesFiles = settings.fileLimit > 0;

  /** For the routes that take text, or a file. */
  const withFields =
    (answer: (fields: Fields, ticket: Ticket, c: Context<Env>) => Promise<object>, isUpload = false) =>
    async (c: Context<Env>): Promise<Response> => {
      const [read, limit] = isUpload ? ([readUpload, "fileLimit"] as const) : ([readFields, "bodyLimit"] as const);
      const ticket = queue.ticket(limit);
      try {
        const fields = await read(c.env.incoming, settings[limit], ticket);
        checkKey(settings.apiKey, fields("api_key"), c.env.incoming.headers.authorization);
        return c.json(await answer(fields, ticket, c));
      } catch (error) {
        if (c.req.raw.signal.aborted) return new Response(null, { status: CLIENT_LEFT });
        throw error;
      } finally {
        ticket.release();
      }
    };

  app.use(async (c, next) => {
    const stop = metrics.durations.startTimer();
    await next();
    const route = c.req.path.startsWith(DOWNLOADS) ? "/download_file" : paths.has(c.req.path) ? c.req.path : "other";
    stop({ route, status: c.res.status });
  });
  if (settings.cors.length > 0) {
    const origin = settings.cors.includes("*") ? "*" : settings.cors;
    app.use(
      cors({
        origin,
        allowMethods: ["GET", "POST"],
        exposeHeaders: ["Retry-After", "Content-Disposition"],
        maxAge: 86_400,
      }),
    );
  }

  app.post(
    "/translate",
    withFields(async (fields, ticket, c) => {
      const request = withTexts(parametersOf(schemas.translate, fields));
      ticket.enter();
      const reply = await service.translate(request, c.req.raw.signal);
      metrics.texts.inc(request.texts.length);
      for (const { length } of request.texts) metrics.characters.inc(length);
      return reply;
    }),
  );
  app.post(
    "/detect",
    withFields((fields) => service.detect(withTexts(parametersOf(schemas.detect, fields)).texts)),
  );
  const translateFile = withFields((fields, ticket, c) => {
    const request = parametersOf(schemas.file, fields);
    ticket.enter();
    return files.translate(request, originOf(c) + DOWNLOADS, c.req.raw.signal);
  }, true);
  app.post("/translate_file", async (c) =>
    takesFiles ? translateFile(c) : c.json({ error: "Files translation is disabled on this server." }, 403),
  );
  app.get(
    `${DOWNLOADS}:name`,
    (c) =>
      files.downloads.response(c.req.param("name"), c.req.method === "GET") ??
      c.json({ error: `There is no such file. Each is kept for at most ${KEPT_MINUTES} minutes: send it again.` }, 404),
  );

  const named = (code: string): { code: string; name: string } => ({ code, name: nameOf(code) });
  const languages = directions.languages.map((code) => ({ ...named(code), targets: directions.targetsOf(code) }));
  const keyRequired = settings.apiKey !== undefined;
  const frontend: FrontendSettings = {
    ...{ charLimit: settings.charLimit, frontendTimeout: 500, apiKeys: keyRequired, keyRequired },
    ...{
      suggestions: false,
      filesTranslation: takesFiles,
      supportedFilesFormat: takesFiles ? [...FORMAT_ENDINGS] : [],
    },
    ...{ batchLimit: settings.batchLimit, fileLimit: settings.fileLimit, bundledModel: service.usesBundledModel },
    language: { source: named(directions.usual.source), target: named(directions.usual.target) },
  };
  for (const [path, file] of Object.entries(PAGE_FILES)) app.get(path, () => pageFile(file));
  app.get("/languages", (c) => c.json(languages));
  app.get("/frontend/settings", (c) => c.json(frontend));
  app.get("/health", async (c) =>
    (await health.check())
      ? c.json({ status: "ok" })
      : c.json({ error: "The worker stopped, and a new one cannot load the models. The server's log says why." }, 503),
  );
  app.get("/spec", (c) => c.json(openApi(schemas, keyRequired, takesFiles)));
  app.get("/metrics", async (c) => {
    checkKey(settings.apiKey, c.req.query("api_key"), c.req.header("authorization"));
    return c.text(await metrics.registry.metrics(), 200, { "Content-Type": metrics.registry.contentType });
  });
  app.post("/suggest", (c) => c.json({ error: "Suggestions are disabled on this server." }, 403));

  const paths = new Map(app.routes.filter(({ method }) => method !== "ALL").map(({ path, method }) => [path, method]));
  app.notFound((c) => {
    const method = paths.get(c.req.path);
    if (method) return c.json({ error: `${c.req.path} takes ${method}` }, 405, { Allow: method });
    return c.json({ error: "Not found. GET /spec describes the routes." }, 404);
  });
  app.onError((error, c) => {
    if (error instanceof Refusal) {
      return c.json(
        { error: error.message, code: error.code },
        error.status,
        error.status === 429 ? { "Retry-After": "1" } : {},
      );
    }
    if (error instanceof TextRefused) return c.json({ error: `Invalid request: ${error.message}` }, 400);
    onNotice?.(`A request failed: ${describeFailure(error)}`);
    const reason = error instanceof WorkerStopped ? error.message : "The server's log says where it failed.";
    return c.json({ error: `Cannot translate text. ${reason}` }, 500);
  });
  return app;
}

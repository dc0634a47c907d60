/**
 * JSON goes straight to Node's own response. As the body of a `Response` it would pass through web streams, which cost
 * more than all else in a request.
 */
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import type { Context, MiddlewareHandler } from "hono";

export type Env = { Bindings: HttpBindings; Variables: { json?: string } };

/** A reply's status and headers. Its body waits for `sendJson`. */
export function json(c: Context<Env>, value: object, status = 200, headers?: Record<string, string>): Response {
  c.set("json", JSON.stringify(value));
  return new Response(null, { status, headers });
}

/** It must be the first middleware, so that the others have added their headers. */
export const sendJson: MiddlewareHandler<Env> = async (c, next) => {
  await next();
  const body = c.get("json");
  if (body === undefined) return;
  const { outgoing } = c.env;
  c.res.headers.forEach((value, name) => void outgoing.setHeader(name, value));
  outgoing.writeHead(c.res.status, { "Content-Type": "application/json", "Content-Length": Buffer.byteLength(body) });
  outgoing.end(body);
  c.res = undefined; // or Hono would merge the two
  c.res = RESPONSE_ALREADY_SENT;
};

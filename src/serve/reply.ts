import { getRequestListener } from "@hono/node-server";

/**
 * The adapter writes its own kind of Response straight to the socket, where the built-in kind and its streams treble
 * the cost of a request. It gives that class only by replacing the globals, so those are put back for our caller.
 */
function adapterResponse(): typeof Response {
  const { Request, Response } = globalThis;
  getRequestListener(() => undefined);
  const light = globalThis.Response;
  Object.defineProperties(globalThis, { Request: { value: Request }, Response: { value: Response } });
  return light;
}

const LightResponse = adapterResponse();

export function json(value: object, status = 200, headers: Record<string, string> = {}): Response {
  return new LightResponse(JSON.stringify(value), {
    status,
    headers: { "Content-Type": "application/json", ...headers },
  });
}

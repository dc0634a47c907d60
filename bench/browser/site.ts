/** Static files on localhost, for the benchmark and the tests. */
import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

export const STRICT_POLICY = { "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
export const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

const TYPES: Readonly<Record<string, string>> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export interface Site {
  readonly url: string;
  /** Answers a request in the site's place, if it returns true. */
  intercept?: (request: IncomingMessage, response: ServerResponse) => boolean;
  close(): void;
}

/** `folders` are by the first part of the path. At / there is an empty page. */
export async function serveSite(
  folders: Readonly<Record<string, string>>,
  headers: Readonly<Record<string, string>>,
): Promise<Site> {
  const server = createServer((request, response) => {
    for (const [name, value] of Object.entries(headers)) response.setHeader(name, value);
    if (site.intercept?.(request, response)) return;
    const [, first, ...rest] = new URL(request.url ?? "/", site.url).pathname.split("/");
    if (first === "")
      return void response.setHeader("Content-Type", "text/html").end("<!doctype html><title>.</title>");
    const path = first in folders ? join(folders[first], ...rest) : "";
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found?.isFile()) return void response.writeHead(404).end();
    response.writeHead(200, {
      "Content-Type": TYPES[extname(path)] ?? "application/octet-stream",
      "Content-Length": found.size,
      ETag: `"${found.size}-${found.mtimeMs}"`,
    });
    createReadStream(path).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const site: Site = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
  return site;
}

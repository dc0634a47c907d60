/** A stand-in for the Hugging Face Hub on the loopback address, with empty caches. Both last for one test. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "./folders.ts";

export const COMMIT = "c0".repeat(20);
export const TOKEN = "hf_test";

const VARIABLES = [
  ...["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_HUB_DOWNLOAD_TIMEOUT"],
  ...["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"],
  ...["http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"],
];

export interface Repository {
  readonly files: Record<string, Buffer>;
  readonly gated?: boolean;
  readonly licence?: string;
  /** For files that the list should call larger than they are. */
  readonly sizes?: Record<string, number>;
}

export const filesIn = (folder: string): Record<string, Buffer> =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));

const hashOf = (algorithm: string, bytes: Buffer): string => createHash(algorithm).update(bytes).digest("hex");

function listed(path: string, bytes: Buffer, size = bytes.length) {
  const oid = hashOf("sha1", Buffer.concat([Buffer.from(`blob ${size}\0`), bytes]));
  const lfs = /\.(bin|safetensors)$/.test(path) ? { oid: hashOf("sha256", bytes), size } : undefined;
  return { type: "file", path, size, oid, lfs };
}

/** Any server on the loopback address, for one test. */
export async function startServer(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { server, stop, url: `http://127.0.0.1:${server.address().port}` };
}

/** Starts the answer to a request for a file, and gives the bytes that it asks for. */
export function rangeOf(bytes: Buffer, response: ServerResponse): Buffer {
  const start = Number(/^bytes=(\d+)-$/.exec(response.req.headers.range ?? "")?.[1] ?? 0);
  if (start > 0) response.writeHead(206, { "content-range": `bytes ${start}-${bytes.length - 1}/${bytes.length}` });
  return bytes.subarray(start);
}

export async function startHub(repositories: Record<string, Repository>) {
  const { url, stop } = await startServer((request, response) => {
    hub.requests++;
    if (hub.intercept(request, response)) return;
    const json = (body: unknown) => response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    const refuse = (status: number, message: string) =>
      response.writeHead(status, { "x-error-message": message }).end();
    const { authorization } = request.headers;
    if (authorization && authorization !== `Bearer ${hub.token}`) {
      return refuse(401, "Invalid credentials in Authorization header");
    }
    const [, name, action, file] = /^(?:\/api\/models)?\/([^/]+\/[^/]+)\/(\w+)\/\w+\/?([^?]*)/.exec(request.url) ?? [];
    if (!repositories[name]) {
      return authorization ? refuse(404, "Repository not found") : refuse(401, "Invalid username or password.");
    }
    const { files, gated, licence, sizes } = repositories[name];
    const tags = licence ? [`license:${licence}`] : [];
    if (action === "revision") return json({ id: name, sha: COMMIT, gated: gated ? "manual" : false, tags });
    if (action === "tree")
      return json(Object.entries(files).map(([path, bytes]) => listed(path, bytes, sizes?.[path])));
    if (gated && !authorization) return refuse(401, "Restricted.");
    hub.downloads.push(file);
    return hub.send(file, files[file], response);
  });
  const hub = {
    url,
    stop,
    home: scratchFolder(),
    token: TOKEN,
    requests: 0,
    downloads: [] as string[],
    /** A test replaces this to answer some requests itself, and gives something true for those. */
    intercept: (_request: IncomingMessage, _response: ServerResponse): unknown => false,
    /** A test replaces this to spoil a download. */
    send: (_file: string, bytes: Buffer, response: ServerResponse): unknown => response.end(rangeOf(bytes, response)),
  };
  for (const name of VARIABLES) vi.stubEnv(name, undefined);
  vi.stubEnv("HF_HOME", hub.home);
  vi.stubEnv("HF_ENDPOINT", `${url}/`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
  return hub;
}

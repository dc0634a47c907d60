/** A stand-in for the Hugging Face Hub on the loopback address, with an empty cache. Both last for one test. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "./folders.ts";

export const COMMIT = "c0".repeat(20);
export const TOKEN = "hf_test";

export interface Repository {
  readonly files: Record<string, Buffer>;
  readonly gated?: boolean;
}

const hashOf = (algorithm: string, bytes: Buffer): string => createHash(algorithm).update(bytes).digest("hex");

function listed([path, bytes]: [string, Buffer]) {
  const size = bytes.length;
  const oid = hashOf("sha1", Buffer.concat([Buffer.from(`blob ${size}\0`), bytes]));
  const lfs = /\.(bin|safetensors)$/.test(path) ? { oid: hashOf("sha256", bytes), size } : undefined;
  return { type: "file", path, size, oid, lfs };
}

export async function startHub(repositories: Record<string, Repository>) {
  const hub = {
    home: scratchFolder(),
    requests: 0,
    downloads: [] as string[],
    /** A test replaces this to spoil a download. */
    send: (_file: string, bytes: Buffer, response: ServerResponse): unknown => response.end(bytes),
    stop: () => server.close().closeAllConnections(),
  };
  const server = createServer(({ url = "", headers }, response) => {
    hub.requests++;
    const json = (status: number, body: unknown) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const [, name, action, file] = /^(?:\/api\/models)?\/([^/]+\/[^/]+)\/(\w+)\/\w+\/?([^?]*)/.exec(url) ?? [];
    const repository = repositories[name];
    if (!repository) return json(401, { error: "Invalid username or password." });
    if (action === "revision") return json(200, { id: name, sha: COMMIT, gated: repository.gated ? "manual" : false });
    if (action === "tree") return json(200, Object.entries(repository.files).map(listed));
    if (repository.gated && headers.authorization !== `Bearer ${TOKEN}`) return json(401, { error: "Restricted." });
    hub.downloads.push(file);
    return hub.send(file, repository.files[file], response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  for (const name of ["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_TOKEN", "HF_TOKEN_PATH", "HF_HUB_OFFLINE"]) {
    vi.stubEnv(name, undefined);
  }
  vi.stubEnv("HF_HOME", hub.home);
  vi.stubEnv("HF_ENDPOINT", `http://127.0.0.1:${server.address().port}/`);
  onTestFinished(() => {
    hub.stop();
    vi.unstubAllEnvs();
  });
  return hub;
}

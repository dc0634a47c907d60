/** Asks the Hugging Face Hub about one model, and says in plain words why it could not. */

import { DragomanError } from "../../base/errors.ts";
import type { OpenOptions } from "../stored-model.ts";
import { isHash, isPlainName } from "./cache.ts";
import { connect, inOneLine, type Response, setbackFrom } from "./connection.ts";
import { accessToken, hubUrl, sendsNoToken, type Token } from "./environment.ts";
import { Setback, Unavailable } from "./failures.ts";
import { listFiles, modelInfo } from "./hub-library.ts";
import { askedWait, retrying } from "./retry.ts";
import type { SizedFile } from "./weights.ts";

/** Few and short, since a machine with no network should soon be told so. */
const WAITS = [1, 2];

export interface HubFile extends SizedFile {
  readonly hash: string;
}

export interface HubModel {
  readonly commit: string;
  /** In the Hub's spelling, such as "apache-2.0". */
  readonly licence?: string;
  readonly files: ReadonlyMap<string, HubFile>;
  /** One try for a file's bytes from `position` on. A server may send them from the start instead. */
  read(file: HubFile, position: number): Promise<{ position: number; bytes: AsyncIterable<Uint8Array> }>;
}

interface Asked {
  readonly name: string;
  readonly hub: string;
  readonly token?: Token;
  gated?: boolean;
}

const isAt = (hub: string, url: string): boolean => new URL(url).origin === new URL(hub).origin;

function failureOf({ status, headers, url }: Response, { name, hub, token, gated }: Asked): Error {
  const { host } = new URL(url);
  const [code, said] = [headers.get("x-error-code"), inOneLine(headers.get("x-error-message") ?? "")];
  if (status === 408 || status === 429 || status >= 500) {
    const answer = status === 429 ? "429, too many requests" : status;
    return new Setback(`${host} answered ${answer}`, status, askedWait(headers));
  }
  const refused = `refused ${name} with the status ${status}${said && ` (${said})`}`;
  if (!isAt(hub, url)) {
    return new DragomanError(`${host}, which holds the Hub's files, ${refused}. Check any proxy or firewall.`);
  }
  const isGated = gated || code === "GatedRepo";
  // To a token that it accepts, the Hub answers 403 or 404.
  if (token && status === 401 && (/credentials|expired/i.test(said) || !(isGated || code === "RepoNotFound"))) {
    return new DragomanError(
      `${hub} does not accept the token in ${token.place}: it is wrong or has expired. Replace it. ` +
        "A public model needs none, and HF_HUB_DISABLE_IMPLICIT_TOKEN=1 sends none.",
    );
  }
  const withToken = token
    ? `check that ${token.place} holds a token of that account`
    : `${sendsNoToken() ? "unset HF_HUB_DISABLE_IMPLICIT_TOKEN and " : ""}set HF_TOKEN to a token of that account`;
  if (isGated && (status === 401 || status === 403)) {
    return new Unavailable(
      "forbidden",
      `${name} is a gated model. Ask for access at ${hub}/${name}, and ${withToken}.`,
    );
  }
  // The Hub does not tell a stranger whether a private model exists.
  if (status === 401 || status === 404) {
    return new Unavailable(
      "not found",
      `There is no folder ${name} here, and no such model on the Hugging Face Hub. Check the spelling. ` +
        `If it is private to an account, ${withToken}.`,
    );
  }
  const message = `${hub} ${refused}. Check HF_TOKEN, and any proxy or mirror.`;
  return status === 403 ? new Unavailable("forbidden", message) : new DragomanError(message);
}

async function* bytesOf({ body }: Response): AsyncGenerator<Uint8Array> {
  try {
    yield* body ?? [];
  } catch (error) {
    throw setbackFrom(error);
  }
}

export async function findOnHub(
  name: string,
  revision: string,
  options: OpenOptions,
  waits = WAITS,
): Promise<HubModel> {
  const asked: Asked = { name, hub: hubUrl(), token: await accessToken() };
  const { hub, token } = asked;
  const get = connect(options.signal);

  async function request(url: string, headers: Record<string, string> = {}): Promise<Response> {
    // The library is not given the token: it refuses a mirror's, and would send it to a list's next page on any host.
    const response = await get(
      url,
      token && isAt(hub, url) ? { ...headers, authorization: `Bearer ${token.value}` } : headers,
    );
    if (response.ok || (headers.range && response.status === 416)) return response;
    await response.body?.cancel().catch(() => {});
    throw failureOf(response, asked);
  }

  async function read(commit: string, file: HubFile, position: number): ReturnType<HubModel["read"]> {
    const url = `${hub}/${name}/resolve/${commit}/${encodeURIComponent(file.name)}`;
    const response = await request(url, position > 0 ? { range: `bytes=${position}-` } : {});
    if (position === 0 || response.status === 200) return { position: 0, bytes: bytesOf(response) };
    if (response.headers.get("content-range")?.startsWith(`bytes ${position}-`)) {
      return { position, bytes: bytesOf(response) };
    }
    await response.body?.cancel().catch(() => {});
    return read(commit, file, 0);
  }

  async function lookUp(): Promise<HubModel> {
    const access = { hubUrl: hub, fetch: ((url: string) => request(url)) as unknown as typeof fetch };
    const { sha, tags, gated } = await modelInfo({ ...access, name, revision, additionalFields: ["sha", "tags"] });
    asked.gated = Boolean(gated);
    if (!isHash(sha)) throw new Error("its answer names no commit");
    const files = new Map<string, HubFile>();
    const repo = { type: "model", name } as const;
    for await (const { type, path, size, oid = "", lfs } of listFiles({ ...access, repo, revision: sha })) {
      const file = { name: path, size: lfs?.size ?? size, hash: lfs?.oid ?? oid };
      if (type === "file" && isHash(file.hash) && isPlainName(path)) files.set(path, file);
    }
    const licence = tags?.map((tag) => /^license:([\w.+-]{1,60})$/.exec(tag)?.[1]).find(Boolean);
    return { commit: sha, licence, files, read: (file, position) => read(sha, file, position) };
  }

  const attempt = (): Promise<HubModel> =>
    lookUp().catch((error: unknown) => {
      throw error instanceof DragomanError || error instanceof Setback ? error : setbackFrom(error);
    });
  return retrying(attempt, { ...options, waits, failure: `${hub} could not be asked for ${name}` });
}

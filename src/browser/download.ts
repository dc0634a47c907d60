import { DragomanError, messageOf } from "../base/errors.ts";
import type { Watchers } from "../worker/messages.ts";
import { isOnServer } from "./locate.ts";

export interface Download {
  readonly blob: Blob;
  /** Changes when the file does. Empty if the server gives no way to tell. */
  readonly version: string;
}

/** What came in place of a file that is not there, as a clause. */
export interface Absence {
  readonly answer: string;
}

/** The server is out of reach or out of order, so nothing is known of the file. */
export class Unreachable extends DragomanError {}

/** A store that may not be listed, such as S3, answers 403 for a missing file. */
const ABSENT = [401, 403, 404, 410];
const PROGRESS_MILLISECONDS = 50;
/** How long a server has to say whether a kept file has changed. */
const PATIENCE_MILLISECONDS = 4000;

/** Another origin's ETag is hidden unless it is exposed, but its Last-Modified never is. */
function versionOf(url: string, { headers }: Response): string {
  const marks = [headers.get("ETag"), headers.get("Last-Modified")];
  return marks.some(Boolean) ? [url, ...marks].join(" ") : "";
}

async function request(url: string, init: RequestInit): Promise<Response> {
  // The HTTP cache could give a stale file, and would hold a second copy.
  const response = await fetch(url, { ...init, cache: "no-store" }).catch((error: unknown) => {
    throw new Unreachable(
      `${url} cannot be fetched (${messageOf(error)}). Check the connection. ` +
        "A model on another origin needs CORS headers, and a place in the content security policy's connect-src.",
    );
  });
  // 501 is the answer of a server that does not know HEAD.
  if (response.status === 429 || (response.status >= 500 && response.status !== 501)) {
    throw new Unreachable(`${url} cannot be fetched: the server answered ${response.status}. Try again later.`);
  }
  return response;
}

export async function isUnchanged(url: string, { version }: Download, signal?: AbortSignal): Promise<boolean> {
  const waiting = new AbortController();
  signal?.addEventListener("abort", () => waiting.abort());
  const timer = setTimeout(() => waiting.abort(new Error("the server is silent")), PATIENCE_MILLISECONDS);
  const response = await request(url, { method: "HEAD", signal: waiting.signal }).finally(() => clearTimeout(timer));
  return response.ok && version !== "" && versionOf(url, response) === version;
}

async function bodyOf(response: Response, onProgress: Watchers["onProgress"]): Promise<Blob> {
  // The length is that of the compressed file, if the server compresses.
  const length = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
  const chunks: BlobPart[] = [];
  const reader = response.body?.getReader();
  let [done, reported] = [0, -Infinity];
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    chunks.push(next.value);
    done += next.value.length;
    if (performance.now() - reported < PROGRESS_MILLISECONDS) continue;
    onProgress?.({ done, total: done <= length ? length : 0 });
    reported = performance.now();
  }
  return new Blob(chunks);
}

export async function download(url: string, { signal, onProgress }: Watchers): Promise<Download | Absence> {
  const response = await request(url, { signal }).catch((error: unknown) => {
    if (isOnServer(url)) throw error;
  });
  // For a file that an extension lacks there is no 404: the request itself fails.
  if (!response) return { answer: "the browser found no such file" };
  if (ABSENT.includes(response.status)) return { answer: `the server answered ${response.status}` };
  if (!response.ok) throw new DragomanError(`${url} cannot be fetched: the server answered ${response.status}.`);
  const blob = await bodyOf(response, onProgress).catch(() => {
    throw new Unreachable(`The download of ${url} was cut off. Check the connection, and try again.`);
  });
  if (/^\s*<(!doctype html|html|!--|head|script)/i.test(await blob.slice(0, 256).text())) {
    return { answer: "the server answered with a web page, as many do for a path that they lack" };
  }
  return { blob, version: versionOf(url, response) };
}

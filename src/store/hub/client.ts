/** Asks the Hugging Face Hub about one model, and says in plain words why it could not. */
import { downloadFile, listFiles, modelInfo } from "@huggingface/hub";
import { DragomanError, messageOf } from "../../errors.ts";
import { accessToken, isHash } from "./cache.ts";

export interface HubFile {
  readonly name: string;
  readonly size: number;
  /** SHA-256 for a large file, and Git's SHA-1 for a small one. */
  readonly hash: string;
}

interface HubModel {
  readonly commit: string;
  readonly files: ReadonlyMap<string, HubFile>;
  download(file: HubFile): AsyncIterable<Uint8Array>;
}

/** fetch keeps the reason one level down. */
const causeOf = (error: unknown): string =>
  (messageOf((error instanceof Error && error.cause) || error) || "no answer")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .slice(0, 200);

export async function findOnHub(name: string, signal?: AbortSignal): Promise<HubModel> {
  const hubUrl = (process.env.HF_ENDPOINT || "https://huggingface.co").replace(/\/+$/, "");
  const token = await accessToken();
  if (token && !/^hf_[\x21-\x7e]+$/.test(token)) {
    throw new DragomanError(
      "The Hugging Face token is not one: they start with hf_. Correct HF_TOKEN, or log in again.",
    );
  }
  // The client's download streams do not pass on why they failed.
  let status: number | undefined;
  const fetch: typeof globalThis.fetch = async (url, init) => {
    const response = await globalThis.fetch(url, { ...init, signal });
    status = response.ok ? undefined : response.status;
    return response;
  };
  const access = { hubUrl, fetch, accessToken: token };
  let gated = false;

  function fail(error: unknown, otherwise: string): never {
    signal?.throwIfAborted();
    const withToken = token
      ? "check that HF_TOKEN is a token of that account"
      : "set HF_TOKEN to a token of that account";
    if (gated && (status === 401 || status === 403)) {
      throw new DragomanError(`${name} is a gated model. Ask for access at ${hubUrl}/${name}, and ${withToken}.`);
    }
    // The Hub does not tell a stranger whether a private model exists.
    if (status === 401 || status === 404) {
      throw new DragomanError(
        `There is no folder ${name} here, and no such model on the Hugging Face Hub. Check the spelling. ` +
          `If it is private to an account, ${withToken}.`,
      );
    }
    if (status === undefined)
      throw new DragomanError(`${otherwise} (${causeOf(error)}). Check the connection, and try again.`);
    const remedy = status === 403 ? "Check HF_TOKEN, and any proxy or mirror" : "Try again later";
    throw new DragomanError(
      `There is no folder ${name} here, and ${hubUrl} refused it with the status ${status}. ${remedy}.`,
    );
  }

  try {
    const info = await modelInfo({ ...access, name, revision: "main", additionalFields: ["sha"] });
    gated = Boolean(info.gated);
    if (!isHash(info.sha)) throw new Error("its answer names no commit");
    const repository = { ...access, repo: { type: "model", name } as const, revision: info.sha };
    const files = new Map<string, HubFile>();
    for await (const { type, path, size, oid = "", lfs } of listFiles(repository)) {
      const hash = lfs?.oid ?? oid;
      if (type === "file" && isHash(hash)) files.set(path, { name: path, size: lfs?.size ?? size, hash });
    }
    async function* download({ name: path, size, hash }: HubFile): AsyncGenerator<Uint8Array> {
      try {
        // Told this, the client does not ask for an ETag, which some mirrors lack.
        const downloadInfo = { size, etag: hash, url: `${hubUrl}/${name}/resolve/${info.sha}/${path}` };
        const reader = (await downloadFile({ ...repository, path, downloadInfo }))?.stream().getReader();
        if (!reader) throw new Error("the file is gone");
        try {
          for (let part = await reader.read(); !part.done; part = await reader.read()) yield part.value;
        } finally {
          await reader.cancel().catch(() => {});
        }
      } catch (error) {
        fail(error, `The download of ${name}/${path} was interrupted`);
      }
    }
    return { commit: info.sha, files, download };
  } catch (error) {
    return fail(error, `There is no folder ${name} here, and ${hubUrl} could not be asked for it`);
  }
}

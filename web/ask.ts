/** Requests to `dragoman serve`. Their addresses are relative, so a proxy may put the page under any path. */
import type { Refusal } from "../src/serve/refusal.ts";
import { hideFailure, showFailure } from "./failure.ts";

const PATIENCE_SECONDS = 10;
const SILENT = `The server has not answered for ${PATIENCE_SECONDS} seconds. It may be busy, or stuck. Still waiting…`;

export class Refused extends Error {
  constructor(
    message: string,
    readonly code?: Refusal["code"],
  ) {
    super(message);
  }
}

export async function fetchOk(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => {
    throw new Error("The server cannot be reached. Check your connection, and that it is still running.");
  });
  if (response.ok) return response;
  // A proxy's failure is no JSON.
  const body = await response.json().catch(() => undefined);
  throw new Refused(body?.error ?? `The server failed (status ${response.status}).`, body?.code);
}

export async function fetchJson<Answer>(path: string, init?: RequestInit): Promise<Answer> {
  return (await fetchOk(path, init)).json().catch(() => {
    throw new Error("The server's reply cannot be read.");
  });
}

/** For work that may take minutes. Meanwhile the server must go on answering other requests. */
export function whileAlive<Answer>(work: Promise<Answer>): Promise<Answer> {
  const ended = new AbortController();
  async function watch(signal: AbortSignal): Promise<void> {
    await new Promise((resume) => setTimeout(resume, 1000 * PATIENCE_SECONDS));
    await ask("health", { signal });
    return watch(signal);
  }
  // It ends when the work does. If the server has gone, the work itself fails.
  watch(ended.signal).catch(() => {});
  return work.finally(() => ended.abort());
}

/** A silence is reported, but the request goes on: a large model on a small machine may really need that long. */
export async function ask<Answer>(path: string, init: RequestInit = {}): Promise<Answer> {
  const again = new AbortController();
  const signal = AbortSignal.any([again.signal, init.signal ?? again.signal]);
  const timer = setTimeout(() => showFailure(SILENT, () => again.abort()), 1000 * PATIENCE_SECONDS);
  try {
    return await fetchJson<Answer>(path, { ...init, signal });
  } catch (error) {
    if (!again.signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
    hideFailure(SILENT);
  }
  return ask(path, init);
}

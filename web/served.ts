/** The page of `dragoman serve`. Its addresses are relative, so a proxy may put it under any path. */
import type { PackedAttention } from "../src/serve/attention.ts";
import type { Refusal } from "../src/serve/refusal.ts";
import type { Warning } from "../src/text/translation.ts";
import { part } from "./dom.ts";
import { ALTERNATIVES, type Job, type Language, type Session } from "./provider.ts";
import { start } from "./start.ts";

interface Reply {
  readonly translatedText: string;
  readonly alternatives?: string[];
  readonly warnings?: Warning[];
  readonly attention?: PackedAttention[];
}

class Failure extends Error {
  constructor(
    message: string,
    readonly code?: Refusal["code"],
  ) {
    super(message);
  }
}

async function ask<Answer>(path: string, init?: RequestInit): Promise<Answer> {
  const response = await fetch(path, init).catch(() => {
    throw new Error("The server cannot be reached. Check your connection, and that it is still running.");
  });
  // A proxy's failure is no JSON.
  const body = await response.json().catch(() => undefined);
  if (response.ok && body) return body;
  const failure = body?.error ?? `The server's reply cannot be read (status ${response.status}).`;
  throw new Failure(failure, body?.code);
}

const [keyForm, keyField] = [part("form", "key-form"), part("input", "key")];

/** Resolves once the user has given one. It is kept in its field alone. */
function askForKey(fault?: string): Promise<unknown> {
  keyForm.hidden = false;
  if (fault) part("label", "key-label").textContent = fault;
  keyField.value = "";
  // Someone who is typing would go on into the key's field.
  if (document.activeElement === document.body) keyField.focus();
  return new Promise((resolve) => keyForm.addEventListener("submit", resolve, { once: true }));
}

keyForm.addEventListener("submit", (event) => {
  event.preventDefault();
  keyForm.hidden = true;
  part("textarea", "input").focus();
});

let keyGiven: Promise<unknown> | undefined;

async function translate(job: Job, extras: object, signal: AbortSignal): Promise<Reply> {
  await keyGiven;
  const { text: q, source, target } = job;
  const body = JSON.stringify({ q, source, target, api_key: keyField.value.trim(), ...extras });
  try {
    return await ask("translate", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
  } catch (error) {
    const code = error instanceof Failure ? error.code : undefined;
    if (code !== "api_key_missing" && code !== "api_key_invalid") throw error;
    keyGiven = askForKey(code === "api_key_invalid" ? "The server refused that API key. Give another" : undefined);
    return translate(job, extras, signal);
  }
}

async function open(): Promise<Session> {
  const { charLimit, keyRequired } = await ask<{ charLimit: number; keyRequired: boolean }>("frontend/settings");
  if (keyRequired) keyGiven = askForKey();
  return {
    charLimit,
    async translate(job, signal) {
      const reply = await translate(job, { alternatives: ALTERNATIVES }, signal);
      return { text: reply.translatedText, alternatives: reply.alternatives ?? [], warnings: reply.warnings ?? [] };
    },
    attend: async (job, signal) => (await translate(job, { attention: true }, signal)).attention ?? [],
  };
}

start({ staysOnDevice: false, languages: () => ask<Language[]>("languages"), open });

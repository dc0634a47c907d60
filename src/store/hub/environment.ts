/** The environment variables of Hugging Face's Python client, with the meanings that they have there. */
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { DragomanError } from "../../base/errors.ts";

const isOn = (variable: string): boolean => /^(1|on|yes|true)$/i.test(process.env[variable] ?? "");

/** The first of these variables that has a value. */
export const firstSet = (...variables: string[]): string | undefined =>
  variables.find((variable) => process.env[variable]?.trim());

const pathIn = (variable: string): string | undefined => process.env[variable]?.replace(/^~(?=$|[\\/])/, homedir());

const hubHome = (): string =>
  pathIn("HF_HOME") || join(pathIn("XDG_CACHE_HOME") || join(homedir(), ".cache"), "huggingface");

export const hubCacheFolder = (): string =>
  pathIn("HF_HUB_CACHE") || pathIn("HUGGINGFACE_HUB_CACHE") || join(hubHome(), "hub");

/** The variable that forbids asking the Hub, if one does. */
export function offlineBy(): string | undefined {
  const variable = firstSet("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE");
  return variable && isOn(variable) ? variable : undefined;
}

export function hubUrl(): string {
  const given = process.env.HF_ENDPOINT?.trim() || "https://huggingface.co";
  if (!/^https?:\/\/[^/@]+(\/|$)/i.test(given) || !URL.canParse(given)) {
    throw new DragomanError("HF_ENDPOINT must be an address such as https://hub.example.org, with no password in it.");
  }
  return given.replace(/\/+$/, "");
}

/** For how long a connection may be silent. */
export function silenceSeconds(): number {
  const seconds = Number(process.env.HF_HUB_DOWNLOAD_TIMEOUT);
  return seconds > 0 ? Math.min(seconds, 3600) : 30;
}

export interface Token {
  readonly value: string;
  /** The variable or file that holds it. */
  readonly place: string;
}

export const sendsNoToken = (): boolean => isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN");

/** From the environment, or where `hf auth login` left it. A mirror's tokens may have any form. */
export async function accessToken(): Promise<Token | undefined> {
  if (sendsNoToken()) return undefined;
  const variable = firstSet("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
  const place = variable ?? (pathIn("HF_TOKEN_PATH") || join(hubHome(), "token"));
  const value = (variable ? process.env[variable] : await readFile(place, "utf8").catch(() => ""))?.trim();
  if (!value) return undefined;
  if (/[^\x21-\x7e]/.test(value)) {
    throw new DragomanError(`The token in ${place} has a space or a character that no token has. Copy it again.`);
  }
  return { value, place };
}

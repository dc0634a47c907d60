import { createHash, timingSafeEqual } from "node:crypto";
import { Refusal } from "./refusal.ts";

/** Digests are compared, so that the time taken tells nothing of the key, not even its length. */
const digestOf = (key: string): Buffer => createHash("sha256").update(key).digest();

/** A client sends the key as the field `api_key`, or as a bearer token. */
export function checkKey(key: string | undefined, field: unknown, authorization: string | undefined): void {
  if (key === undefined) return;
  const given = field || /^bearer +(.+)/i.exec(authorization ?? "")?.[1];
  if (!given) throw new Refusal(400, "Please contact the server operator to get an API key", "api_key_missing");
  if (typeof given !== "string" || !timingSafeEqual(digestOf(given), digestOf(key))) {
    throw new Refusal(403, "Invalid API key", "api_key_invalid");
  }
}

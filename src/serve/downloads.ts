/** Translated files, which wait in memory for their clients. Nothing that a client sends reaches the disk. */
import { randomUUID } from "node:crypto";
import { Refusal } from "./refusal.ts";

/** As long as LibreTranslate keeps a file. */
export const KEPT_MINUTES = 30;
/** Until it is fetched or has had this long, a file does not give way to a new one. */
const SAFE_MILLISECONDS = 60_000;
const MOST_FILES = 1000;
/** In UTF-16 units. With the id, it fits the 255 bytes of a file system. */
const LONGEST_NAME = 64;

interface Download {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly expiry: NodeJS.Timeout;
  safeUntil: number;
}

/** The last part of a path, without what could hide its ending, break a header or trouble a file system. */
export function safeName(given: string): string {
  const name = given.slice(Math.max(given.lastIndexOf("/"), given.lastIndexOf("\\")) + 1).slice(-LONGEST_NAME);
  return name.replace(/[^\p{L}\p{M}\p{N} ._()+,-]/gu, "_").replace(/^[. ]/, "_$&");
}

export class Downloads {
  /** Oldest first, by the name in the address. */
  private readonly files = new Map<string, Download>();

  constructor(private readonly mostBytes: number) {}

  /** Gives the name to fetch it by. Clients take all after its first dot for the file's own. */
  add(name: string, bytes: Uint8Array): string {
    this.makeRoom(bytes.length);
    const key = `${randomUUID()}.${name}`;
    const expiry = setTimeout(() => this.remove(key), KEPT_MINUTES * 60_000).unref();
    this.files.set(key, { name, bytes: Uint8Array.from(bytes), expiry, safeUntil: Date.now() + SAFE_MILLISECONDS });
    return key;
  }

  /** Refuses if the files that are safe leave none. */
  makeRoom(bytes: number): void {
    let held = [...this.files.values()].reduce((sum, file) => sum + file.bytes.length, 0);
    const fits = (): boolean =>
      this.files.size === 0 || (held + bytes <= this.mostBytes && this.files.size < MOST_FILES);
    for (const [key, file] of [...this.files].sort(([, a], [, b]) => a.safeUntil - b.safeUntil)) {
      if (fits() || file.safeUntil > Date.now()) break;
      held -= file.bytes.length;
      this.remove(key);
    }
    if (!fits()) throw new Refusal(429, "Slowdown: too many files wait to be fetched. Try again in a minute.");
  }

  /** A page that was translated must never run as one of this server's own, so every file is an attachment. */
  response(key: string, isFetched = true): Response | undefined {
    const file = this.files.get(key);
    if (!file) return undefined;
    if (isFetched) file.safeUntil = 0;
    const encoded = encodeURIComponent(file.name).replace(/[()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
    return new Response(file.bytes, {
      headers: {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": `attachment; filename="${file.name.replace(/[^ -~]/g, "_")}"; filename*=UTF-8''${encoded}`,
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
        "Cache-Control": "no-store",
      },
    });
  }

  clear(): void {
    for (const key of this.files.keys()) this.remove(key);
  }

  private remove(key: string): void {
    clearTimeout(this.files.get(key)?.expiry);
    this.files.delete(key);
  }
}

/**
 * Models in the Cache API. A model is one entry, its files end to end, so the cache never holds a part of one, or a mix
 * of two versions.
 */
import type { Download } from "./download.ts";
import { isOnServer } from "./locate.ts";

export type Files = ReadonlyMap<string, Download>;

const CACHE = "dragoman";
const INDEX_HEADER = "Dragoman-Files";

type Index = { name: string; size: number; version: string }[];

/** There is no Cache API on plain HTTP, and it takes no extension's URL, whose files are on the device anyway. */
const canKeep = (url: string): boolean => "caches" in globalThis && isOnServer(url);

/** Empty if there is none, or if the browser denies the page its storage. */
export async function keptFiles(url: string): Promise<Files> {
  const files = new Map<string, Download>();
  try {
    const entry = canKeep(url) && (await caches.match(url, { cacheName: CACHE }));
    if (!entry) return files;
    const index: Index = JSON.parse(decodeURIComponent(entry.headers.get(INDEX_HEADER) ?? ""));
    const all = await entry.blob();
    let start = 0;
    for (const { name, size, version } of index) {
      files.set(name, { blob: all.slice(start, start + size), version });
      start += size;
    }
    return start === all.size ? files : new Map();
  } catch {
    return new Map();
  }
}

export async function keepFiles(url: string, files: Files): Promise<void> {
  if (!canKeep(url)) return;
  const index: Index = Array.from(files, ([name, { blob, version }]) => ({ name, size: blob.size, version }));
  const all = new Blob(Array.from(files.values(), ({ blob }) => blob));
  const headers = { [INDEX_HEADER]: encodeURIComponent(JSON.stringify(index)) };
  await (await caches.open(CACHE)).put(url, new Response(all, { headers }));
}

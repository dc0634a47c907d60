import { VERSION } from "../base/version.ts";

/** The settings behind a score, in sacreBLEU's format. `settings` are the metric's own fields. */
export function signatureOf(referenceCount: number, lowercase: boolean, settings: string): string {
  return `nrefs:${referenceCount}|case:${lowercase ? "lc" : "mixed"}|${settings}|version:dragoman-${VERSION}`;
}

/** What outlasts a reload. It belongs to this tab, and goes when the tab is closed. */
import type { Picks } from "./text/draft.ts";

interface Kept {
  text: string;
  picks: Picks;
}

const nameOf = (key: keyof Kept): string => `dragoman ${location.pathname} ${key}`;

// A browser may deny the page its storage, or have no room left. The page works all the same.
export function recall<Key extends keyof Kept>(key: Key): Kept[Key] | undefined {
  try {
    return JSON.parse(sessionStorage.getItem(nameOf(key)) ?? "");
  } catch {
    return undefined;
  }
}

export function keep<Key extends keyof Kept>(key: Key, value: Kept[Key]): void {
  try {
    // First, so that a value that does not fit leaves no older one behind.
    sessionStorage.removeItem(nameOf(key));
    sessionStorage.setItem(nameOf(key), JSON.stringify(value));
  } catch {}
}

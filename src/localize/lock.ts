/** dragoman.lock: for each string of each translation, hashes of its source and its text, and who wrote that text. */
import { DragomanError } from "../base/errors.ts";
import type { RichText } from "../text/rich.ts";

export const LOCK_FILE = "dragoman.lock";
const VERSION = 1;
const HEADING = `# dragoman.lock ${VERSION}: [file, key, hash of the source, hash of the translation]. Commit this file.`;
const CONFLICT_MARKER = /^(<{7}|={7}|>{7})( |$)/;
/** With git's diff3 style, what both sides started from comes after this. */
const BASE_MARKER = /^\|{7}( |$)/;

/** What is known of a translation, apart from its text. */
export interface Note {
  /** Otherwise a machine wrote it. */
  readonly by?: "person";
  /** Its source has changed since, and a run has said so. */
  readonly isOutdated?: true;
  /** Only if it is doubtful. */
  readonly confidence?: number;
  readonly warnings?: readonly string[];
  /** It has no translation, and these settings, by their hash, need not be tried again. */
  readonly failedWith?: string;
}

/** An empty hash says that there is no such text. */
export interface LockEntry extends Note {
  readonly key: string;
  readonly source: string;
  readonly target: string;
}

/** A person's translation that has lost its place. It comes back if its source does. */
export interface Retired extends LockEntry {
  readonly text: RichText;
}

/** What a translation's file is made from. */
export interface Origin {
  readonly from: string;
  readonly language: string;
}

/**
 * A key may have several entries: after a merge, and while its file is being replaced. The hash of the text that is
 * there tells which of them holds, so no moment of a run and no way of merging confuses a person with a machine.
 */
export interface LockedFile {
  readonly origin?: Origin;
  readonly entries: readonly LockEntry[];
  readonly retired: readonly Retired[];
}

export type Lock = Map<string, LockedFile>;

export const noteOf = ({ by, isOutdated, confidence, warnings, failedWith }: Note): Note => ({
  by,
  isOutdated,
  confidence,
  warnings,
  failedWith,
});

function fieldsOf(line: string): unknown[] | undefined {
  try {
    const fields: unknown = JSON.parse(line);
    return Array.isArray(fields) && typeof fields[0] === "string" ? fields : undefined;
  } catch {
    return undefined;
  }
}

const isString = (value: unknown): value is string => typeof value === "string";
const isOrigin = (value: unknown): value is Origin => isString(Object(value).from) && isString(Object(value).language);
const isPart = (value: unknown): boolean => isString(value) || isString(Object(value).written);
function isNote(value: unknown): value is Note & Partial<Retired> {
  const { warnings = [], text = [] } = Object(value);
  return value !== null && Array.isArray(warnings) && Array.isArray(text) && text.every(isPart);
}

/** Both sides of a conflict are read. */
export function parseLock(name: string, text: string): Lock {
  const lock = new Map<string, { origin?: Origin; entries: LockEntry[]; retired: Retired[] }>();
  let isInBase = false;
  for (const [i, line] of text.split(/\r\n?|\n/).entries()) {
    const version = Number(/^# dragoman\.lock (\d+)/.exec(line)?.[1]);
    if (version > VERSION) {
      throw new DragomanError(`${name} has version ${version}, and this Dragoman reads ${VERSION}. Upgrade Dragoman.`);
    }
    if (BASE_MARKER.test(line) || CONFLICT_MARKER.test(line)) isInBase = BASE_MARKER.test(line);
    else if (!isInBase && line.trim() !== "" && !line.startsWith("#")) {
      const [path, key, source, target, note = {}] = fieldsOf(line) ?? [];
      const file = lock.get(`${path}`) ?? { entries: [], retired: [] };
      lock.set(`${path}`, file);
      if (isOrigin(key)) file.origin = key;
      else if (isString(key) && isString(source) && isString(target) && isNote(note)) {
        if (note.text) file.retired.push({ key, source, target, by: "person", text: note.text });
        else file.entries.push({ key, source, target, ...noteOf(note) });
      } else {
        throw new DragomanError(
          `${name}, line ${i + 1} is damaged. Restore the file from version control, or delete that line: ` +
            "a translation that the lock does not know counts as a person's.",
        );
      }
    }
  }
  return lock;
}

export function formatFile(path: string, { origin, entries, retired }: LockedFile): string {
  const rows: unknown[][] = origin ? [[{ from: origin.from, language: origin.language }]] : [];
  for (const { key, source, target, ...rest } of entries) {
    const note = noteOf(rest);
    const hasNote = Object.values(note).some((value) => value !== undefined);
    rows.push([key, source, target, ...(hasNote ? [note] : [])]);
  }
  for (const { key, source, target, text } of retired) rows.push([key, source, target, { text }]);
  return [...new Set(rows.map((row) => `${JSON.stringify([path, ...row])}\n`))].sort().join("");
}

/** The lock is written before each translation is, and only that one's lines have changed. */
const formatted = new WeakMap<LockedFile, string>();

export function formatLock(lock: Lock): string {
  const files = [...lock.keys()].sort().map((path) => {
    const file = lock.get(path) as LockedFile;
    if (!formatted.has(file)) formatted.set(file, formatFile(path, file));
    return formatted.get(file);
  });
  return `${HEADING}\n${files.join("")}`;
}

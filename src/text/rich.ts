/** Text with markup in it, as a format gives it to the pipeline and gets it back. It is plain data, for a worker. */
import { MARK, type Mark, type MarkedText } from "./marked.ts";

/** Markup or a placeholder inside a text. Each comes back exactly once, but for a `spelling`. */
export interface Code extends Pick<Mark, "kind" | "written" | "element" | "keeps" | "sample"> {
  /** For a `spelling`: the characters that it stands for. It comes back only where its words are not translated. */
  readonly reads?: string;
  /** For a placeholder of printf's: which argument fills it, from 1, or 0 if it says so itself. */
  readonly position?: number;
}

/** The strings are as a reader sees them, with no escapes. A line break or a tab in them ends a sentence. */
export type RichText = readonly (string | Code)[];

/** The same text with no empty string, and no two strings in a row. */
export function tidy(text: RichText): RichText {
  const parts: (string | Code)[] = [];
  for (const part of text) {
    const last = parts.at(-1);
    if (typeof part === "string" && typeof last === "string") parts[parts.length - 1] = last + part;
    else if (part !== "") parts.push(part);
  }
  return parts;
}

/** The words as `write` gives them, and the codes as they stood. */
export const writeRich = (text: RichText, write = (words: string): string => words): string =>
  tidy(text)
    .map((part) => (typeof part === "string" ? write(part) : part.written))
    .join("");

export function markedFrom(rich: RichText): MarkedText {
  const marks = new Map<number, Mark>();
  let text = "";
  for (const [code, part] of rich.entries()) {
    if (typeof part === "string") text += part;
    else if (part.kind === "spelling" && part.reads) {
      for (let i = 0; i < part.reads.length; i++) {
        marks.set(text.length + i, i === 0 ? { ...part, code } : { kind: "spelling", written: "" });
      }
      text += part.reads;
    } else {
      marks.set(text.length, { ...part, kind: part.kind === "spelling" ? "unseen" : part.kind, code });
      text += MARK;
    }
  }
  return { text, marks };
}

/** A mark that the text itself held is sealed as -1. */
export const unsealed = (output: string, original: RichText): RichText =>
  tidy(output.split(MARK).map((piece, i) => (i % 2 === 0 ? piece : (original[Number(piece)] ?? MARK))));

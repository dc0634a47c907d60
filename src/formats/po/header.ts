/** The entry with no msgid, which says what language and encoding a PO file has. */
import type { Edit, TextFile } from "../edits.ts";
import { type Entry, flagsOf, type Quoted, quoted } from "./entries.ts";

export const isHeader = ({ id, context }: Entry): boolean => id.text === "" && !context;

export const fieldOf = (header: Entry | undefined, name: string): string | undefined =>
  new RegExp(`^${name}:(.*)`, "im").exec(header?.strings[0].text ?? "")?.[1].trim() || undefined;

/** Sets fields in their places, and adds those that it lacks. */
export function withFields(
  file: TextFile,
  header: Entry | undefined,
  fields: Readonly<Record<string, string>>,
): Edit[] {
  const missing = new Map(Object.entries(fields));
  const added = (): string =>
    Array.from(missing, ([name, value]) => file.lineEnd + quoted(`${name}: ${value}\n`)).join("");
  if (!header)
    return [{ start: 0, end: 0, text: `msgid ""${file.lineEnd}msgstr ""${added()}${file.lineEnd.repeat(2)}` }];

  const [{ pieces, end, text: whole }] = header.strings;
  const edits = linesOf(pieces).flatMap((line) => {
    const text = line.text.replace(/^([\w-]+):(.*)/gm, (field, written: string, value: string) => {
      const name = Object.keys(fields).find((each) => each.toLowerCase() === written.toLowerCase());
      if (name) missing.delete(name);
      return name && fields[name].toLowerCase() !== value.trim().toLowerCase() ? `${written}: ${fields[name]}` : field;
    });
    return text === line.text ? [] : [{ ...line, text: quoted(text) }];
  });
  if (missing.size === 0) return edits;
  return [...edits, { start: end, end, text: (/(^|\n)$/.test(whole) ? "" : file.lineEnd + quoted("\n")) + added() }];
}

/** A long field is wrapped over several strings. */
function linesOf(pieces: readonly Quoted[]): Quoted[] {
  const lines: Quoted[] = [];
  for (const piece of pieces) {
    const last = lines.at(-1);
    if (!last || last.text === "" || last.text.endsWith("\n")) lines.push(piece);
    else lines[lines.length - 1] = { start: last.start, end: piece.end, text: last.text + piece.text };
  }
  return lines;
}

/** Puts the flag `fuzzy` on an entry, or takes it off. */
export function withFuzzy({ text, lineEnd }: TextFile, entry: Entry, isFuzzy: boolean): Edit[] {
  const { flagLines, flagsAt } = entry;
  if (flagsOf(entry).includes("fuzzy") === isFuzzy) return [];
  if (isFuzzy) {
    const at = flagLines.length > 0 ? flagLines[0].start + 2 : flagsAt;
    return [{ start: at, end: at, text: flagLines.length > 0 ? " fuzzy," : `#, fuzzy${lineEnd}` }];
  }
  return flagLines.map((line) => {
    const others = flagsOf({ ...entry, flagLines: [line] }).filter((flag) => flag !== "fuzzy");
    if (others.length > 0) return { ...line, text: `#, ${others.join(", ")}` };
    return { start: line.start, end: line.end + (text.startsWith("\r\n", line.end) ? 2 : 1), text: "" };
  });
}

/** Running text as a row of pieces: the lines of its spans, and what stands between them, such as code. */
import { TextFile } from "../formats/edits.ts";
import { Malformed, type Span } from "../formats/format.ts";
import { writeRich } from "../text/rich.ts";
import { hashOf, hashOfText, type Unit } from "./plan.ts";

/** The key of what lies between spans. That of a span is the hash of its piece, which changes with its markup. */
export const BETWEEN = "-";

export interface Piece {
  /** The line ends and blank lines before it. */
  readonly lead: string;
  readonly body: string;
  readonly units: readonly Unit[];
}

export interface Page {
  /** An archive has none. All of it but its spans is one piece, with no text. */
  readonly file?: TextFile;
  readonly pieces: readonly Piece[];
  readonly units: readonly Unit[];
  /** The line ends after the last piece. */
  readonly ending: string;
}

function textOf(bytes: Uint8Array, spans: readonly Span[]): TextFile | undefined {
  try {
    return spans.some(({ member }) => member) ? undefined : new TextFile(bytes);
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

const unitOf = (span: Span, key: string): Unit => ({ key, span, text: span.text, hash: hashOfText(span.text) });

/** Spans that share a line share a piece. Lines are counted from 0, and `end` is past the last. */
function rangesOf(spans: readonly Span[]): { start: number; end: number; spans: Span[] }[] {
  const ranges: { start: number; end: number; spans: Span[] }[] = [];
  for (const span of spans.toSorted((a, b) => a.line - b.line)) {
    const [start, last] = [span.line - 1, ranges.at(-1)];
    const end = span.lastLine ?? start + writeRich(span.text).split(/\r\n?|\n/).length;
    if (!last || start >= last.end) ranges.push({ start, end, spans: [span] });
    else {
      last.end = Math.max(last.end, end);
      last.spans.push(span);
    }
  }
  return ranges;
}

export function pageOf(bytes: Uint8Array, spans: readonly Span[]): Page {
  const file = textOf(bytes, spans);
  if (!file) {
    const units = [{ key: BETWEEN, hash: hashOf(bytes), text: [] }, ...spans.map((span) => unitOf(span, ""))];
    return { units, pieces: units.map((unit) => ({ lead: "", body: "", units: [unit] })), ending: "" };
  }
  const lines = file.text.split(/\r\n?|\n/);
  const pieces: Piece[] = [];
  /** The end of the last piece. */
  let taken = 0;
  const leadTo = (line: number): string => [...(taken > 0 ? [""] : []), ...lines.slice(taken, line), ""].join("\n");

  function add(start: number, end: number, own: readonly Span[]): void {
    while (start < end && lines[start]?.trim() === "") start++;
    while (end > start && (lines[end - 1] ?? "").trim() === "") end--;
    if (start === end && own.length === 0) return;
    const body = lines.slice(start, end).join("\n");
    const hash = hashOf(body);
    const units = own.length > 0 ? own.map((span) => unitOf(span, hash)) : [{ key: BETWEEN, hash, text: [body] }];
    pieces.push({ lead: leadTo(start), body, units });
    taken = end;
  }

  for (const range of rangesOf(spans)) {
    add(taken, range.start, []);
    add(range.start, range.end, range.spans);
  }
  add(taken, lines.length, []);
  return { file, pieces, units: pieces.flatMap(({ units }) => units), ending: leadTo(lines.length).slice(0, -1) };
}

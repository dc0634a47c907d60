/** WMT's test sets. They leave `&` and `<` bare and some attributes unquoted, so no XML parser takes them. */
import { DragomanError } from "../base/errors.ts";
import { nameOf, type Source } from "../files/bytes.ts";
import { MAX_LINE_BYTES, readLines, type TextOptions } from "../files/lines.ts";
import { aligned } from "./aligned.ts";
import { normalPair, type Pair, unwrapped } from "./pair.ts";

interface Segment {
  line: number;
  /** The ids of its document and of itself. */
  key: string;
  text: string;
}

const TAGS = /<(\/?)(seg|doc|srcset|refset|tstset)(\s[^<>]*)?>/gi;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

/** Streams the pairs of a source file and its reference file. */
export async function* readSgml(sides: readonly Source[], options: TextOptions): AsyncGenerator<Pair[]> {
  const files = sides.map((side) => ({ name: nameOf(side), batches: readSegments(side, options) }));
  for await (const [sources, targets] of aligned(files, "segment", () => false)) {
    yield sources.map((source, index) => {
      const target = targets[index];
      if (source.key === target.key) return normalPair(source.text, target.text);
      throw new DragomanError(
        `${files[0].name}, line ${source.line}, is ${source.key}, but ${files[1].name}, line ${target.line}, is ` +
          `${target.key}. Give the two files of one test set, with their segments in the same order.`,
      );
    });
  }
}

async function* readSegments(source: Source, options: TextOptions): AsyncGenerator<Segment[]> {
  let [line, openSets] = [0, 0];
  let document = "";
  let open: Segment | undefined;
  const unclosed = (segment: Segment): DragomanError =>
    new DragomanError(`${nameOf(source)}, line ${segment.line}: this <seg> is not closed. End it with </seg>.`);

  for await (const lines of readLines(source, options)) {
    const segments: Segment[] = [];
    for (const text of lines) {
      line++;
      let start = 0;
      for (const { 0: tag, 1: closing, 2: element, 3: attributes = "", index } of text.matchAll(TAGS)) {
        const name = element.toLowerCase();
        if (open && name !== "seg") continue;
        if (open && !closing) throw unclosed(open);
        if (open) {
          segments.push({ ...open, text: unescaped(unwrapped(open.text + text.slice(start, index))) });
          open = undefined;
        } else if (name === "doc") document = attribute(attributes, "docid");
        else if (name !== "seg") openSets += closing ? -1 : 1;
        else if (!closing) {
          const segment = { line, key: `segment ${attribute(attributes, "id")} of document ${document}`, text: "" };
          if (tag.endsWith("/>")) segments.push(segment);
          else [open, start] = [segment, index + tag.length];
        }
      }
      if (open) open.text += `${text.slice(start)}\n`;
      if (open && open.text.length > MAX_LINE_BYTES) throw unclosed(open);
    }
    yield segments;
  }
  if (open || openSets > 0) {
    throw new DragomanError(`${nameOf(source)} is cut off: it ends before its last tags close. Download it again.`);
  }
}

const ATTRIBUTES = /\s(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'/]+))/g;

/** Quoted, for a message. */
function attribute(attributes: string, name: string): string {
  const found = [...attributes.slice(0, 2000).matchAll(ATTRIBUTES)].find((match) => match[1].toLowerCase() === name);
  return JSON.stringify(found?.[2] ?? found?.[3] ?? found?.[4] ?? "");
}

const unescaped = (text: string): string => text.replace(/&(amp|lt|gt|quot|apos);/g, (_, name) => ENTITIES[name]);

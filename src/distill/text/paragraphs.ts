/** Reads raw text as paragraphs, whether it has one to a line, wraps them, or holds them in JSON Lines. */
import { withOpening } from "../../corpus/opening.ts";
import { readLines, type TextOptions } from "../../files/lines.ts";
import { needsNoSpaces } from "../../text/letters.ts";

/** Editors and mail programs wrap lines at a width in this range. */
const WIDTHS = { least: 40, most: 132 };
/** A line that was wrapped fills this much of the width. */
const FULL = 0.7;
/** So that a file with no short line does not become one string. */
const LONGEST_PARAGRAPH = 100_000;

const ENDS_SENTENCE = /[\p{Sentence_Terminal}:…]["'”’»)\]]*$/u;
export const LIST_ITEM = /^(?:[-–—+*#•·>]+ |[*#]+(?=\p{L}[^*]*$)|\(?\d{1,3}[.)] (?=\p{Lu}))/u;

/** The width at which these lines were wrapped, if they were: then many stop near it, in the middle of a sentence. */
function wrappingOf(lines: readonly string[]): number | undefined {
  const width = lines.map(({ length }) => length).sort((a, b) => a - b)[Math.floor(0.95 * lines.length)];
  if (!(width >= WIDTHS.least && width <= WIDTHS.most)) return undefined;
  const broken = lines.filter((line) => line.length >= 0.85 * width && !ENDS_SENTENCE.test(line));
  return broken.length >= 0.3 * lines.length ? width : undefined;
}

async function* unwrapped(batches: AsyncIterable<string[]>, width: number): AsyncGenerator<string[]> {
  let [paragraph, last] = ["", ""];
  for await (const lines of batches) {
    const finished: string[] = [];
    for (const line of lines.map((each) => each.trim())) {
      const isFull = last.length >= FULL * width && paragraph.length < LONGEST_PARAGRAPH;
      if (isFull && line !== "" && !LIST_ITEM.test(line)) {
        paragraph += /\p{L}-$/u.test(last) || needsNoSpaces(line[0]) ? line : ` ${line}`;
      } else {
        finished.push(paragraph);
        paragraph = line;
      }
      last = line;
    }
    yield finished;
  }
  yield [paragraph];
}

const RECORD = /^\s*\{\s*"/;

/** As WikiExtractor's --json and Hugging Face's data sets have it. A broken line is left for the count of debris. */
function paragraphsOfRecord(line: string): string[] {
  try {
    const { text } = JSON.parse(line.replace(/,\s?$/, ""));
    return typeof text === "string" ? text.split(/\r?\n/) : [];
  } catch {
    return [line];
  }
}

async function* fromRecords(batches: AsyncIterable<string[]>): AsyncGenerator<string[]> {
  for await (const lines of batches) yield lines.filter((line) => RECORD.test(line)).flatMap(paragraphsOfRecord);
}

export function readParagraphs(path: string, options: TextOptions): AsyncGenerator<string[]> {
  return withOpening(
    readLines(path, options),
    (line) => line.length,
    (opening, all) => {
      const lines = opening.map((line) => line.trim()).filter((line) => line !== "");
      if (2 * lines.filter((line) => RECORD.test(line)).length >= lines.length && lines.length > 0)
        return fromRecords(all);
      const width = wrappingOf(lines);
      return width === undefined ? all : unwrapped(all, width);
    },
  );
}

/** An ICU message as a rich text that may also hold choices. */
import { type MessageFormatElement, parse, TYPE } from "@formatjs/icu-messageformat-parser";
import { MARK, seal } from "../../text/marked.ts";
import type { Code, RichText } from "../../text/rich.ts";
import type { Passage } from "../format.ts";

export interface MessageCode extends Code {
  /** The argument that it shows. */
  readonly argument?: string;
  /** For a "#": what its plural takes off the argument. */
  readonly offset?: number;
  /** For a code that the passage came with: its place there. */
  readonly index?: number;
}

export interface Choice {
  readonly kind: "plural" | "selectordinal" | "select";
  readonly argument: string;
  readonly offset: number;
  readonly options: ReadonlyMap<string, readonly Part[]>;
}

export type Part = string | MessageCode | Choice;

export const isChoice = (part: Part): part is Choice => typeof part !== "string" && "options" in part;

export interface Dialect {
  readonly hasQuoting: boolean;
  readonly hasTags: boolean;
}

export interface Message extends Dialect {
  readonly parts: readonly Part[];
}

/** Angular's name for the argument of every plural. */
export const ANGULAR_COUNT = "VAR_PLURAL";
const COUNT = /^n$|count|number|total|amount|^num/i;

/** Undefined if it is malformed. Tags that do not pair up are only text, as they are to ICU itself. */
export function parseMessage({ text, syntax }: Passage): Message | undefined {
  const hasQuoting = syntax !== "icu-literal";
  const source = text
    .map((part, i) => {
      if (typeof part !== "string") return part.kind === "spelling" ? part.reads : seal(i);
      return (hasQuoting ? part : part.replaceAll("'", "''")).replaceAll(MARK, seal(-1));
    })
    .join("");
  for (const hasTags of hasQuoting ? [true, false] : [false]) {
    try {
      const settings = { captureLocation: true, requiresOtherClause: false, shouldParseSkeletons: false };
      return { hasQuoting, hasTags, parts: partsOf(parse(source, { ...settings, ignoreTag: !hasTags }), source, text) };
    } catch (error) {
      // The parser recurses, so a message may also nest too deeply for it.
      if (!(error instanceof SyntaxError || error instanceof RangeError)) throw error;
    }
  }
  return undefined;
}

function partsOf(message: readonly MessageFormatElement[], source: string, passage: RichText): Part[] {
  let elements = 0;

  function literal(value: string, plural?: Omit<Choice, "options">): Part[] {
    return value.split(MARK).map((piece, i) => {
      const code = i % 2 === 0 ? piece : (passage[Number(piece)] ?? MARK);
      if (typeof code === "string") return code;
      const isCount = code.kind === "number" && plural?.argument === ANGULAR_COUNT;
      return { ...code, index: Number(piece), ...(isCount && { argument: ANGULAR_COUNT }) };
    });
  }

  function read(element: MessageFormatElement, plural?: Omit<Choice, "options">): Part[] {
    const within = (inner: MessageFormatElement[], around = plural): Part[] =>
      inner.flatMap((each) => read(each, around));
    switch (element.type) {
      case TYPE.literal:
        return literal(element.value, plural);
      case TYPE.pound:
        return [{ kind: "number", written: "#", argument: plural?.argument, offset: plural?.offset }];
      case TYPE.tag: {
        const [name, number] = [element.value, -++elements];
        const open: Part = { kind: "open", written: `<${name}>`, element: number };
        return [open, ...within(element.children), { kind: "close", written: `</${name}>`, element: number }];
      }
      case TYPE.select:
      case TYPE.plural: {
        const isPlural = element.type === TYPE.plural;
        const kind = isPlural ? (element.pluralType === "ordinal" ? "selectordinal" : "plural") : "select";
        const head = { kind, argument: element.value, offset: isPlural ? element.offset : 0 } as const;
        const options = Object.entries(element.options).map(
          ([selector, { value }]) => [selector, within(value, isPlural ? head : plural)] as const,
        );
        return [{ ...head, options: new Map(options) }];
      }
      default: {
        const written = source.slice(element.location?.start.offset, element.location?.end.offset);
        const isNumber = element.type === TYPE.number || COUNT.test(element.value);
        return [{ kind: isNumber ? "number" : "name", written, argument: element.value }];
      }
    }
  }

  return message.flatMap((element) => read(element));
}

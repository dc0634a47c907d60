/** JSON as a tree with offsets. Comments and a last comma are allowed, as in Chrome's files. */
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { Span as Stretch } from "../text/marked.ts";
import type { TextFile } from "./edits.ts";
import { MOST_DEPTH } from "./keyed/catalogue.ts";

const STRINGS_AND_BRACKETS = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/g;

/** An empty file has none. */
export function jsonTreeOf(file: TextFile): Node | undefined {
  let depth = 0;
  for (const { 0: token, index } of file.text.matchAll(STRINGS_AND_BRACKETS)) {
    if (token[0] !== '"') depth += "[{".includes(token) ? 1 : -1;
    if (depth > MOST_DEPTH) throw file.malformed(`nests more than ${MOST_DEPTH} levels.`, index);
  }
  const errors: ParseError[] = [];
  const tree = parseTree(file.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors.length === 0) return tree;
  const cause = printParseErrorCode(errors[0].error)
    .replace(/\B[A-Z]/g, " $&")
    .toLowerCase();
  throw file.malformed(`is not valid JSON: ${cause}. Mend it.`, errors[0].offset);
}

export const stretchOf = ({ offset, length }: Node): Stretch => ({ start: offset, end: offset + length });

export interface Property {
  readonly name: string;
  readonly node: Node;
  readonly key: Node;
  readonly value: Node;
}

export const propertiesOf = (object?: Node): Property[] =>
  (object?.type === "object" ? (object.children ?? []) : []).map((node) => {
    const [key, value] = node.children as Node[];
    return { name: key.value, node, key, value };
  });

export const valueIn = (object: Node | undefined, name: string): Node | undefined =>
  propertiesOf(object).findLast((property) => property.name === name)?.value;

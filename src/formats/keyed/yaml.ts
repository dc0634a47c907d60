/** YAML, with Rails's language at its root or without. */
import {
  isAlias,
  isCollection,
  isMap,
  isScalar,
  type Node,
  type Pair,
  parseDocument,
  type Range,
  type Scalar,
} from "yaml";
import { withoutControls } from "../../text/controls.ts";
import { writeRich } from "../../text/rich.ts";
import { type Edit, TextFile } from "../edits.ts";
import type { Format } from "../format.ts";
import { type Catalogue, type Member, MOST_DEPTH, type Value } from "./catalogue.ts";
import { dataCatalogue, readString, verbatim } from "./data.ts";
import { keyedFormat } from "./keyed.ts";
import { blockScalar, inlineScalar } from "./yaml-scalars.ts";

const SWITCH = /^(yes|no|on|off)$/;

export const yaml: Format = keyedFormat(readYaml);

export function readYaml(bytes: Uint8Array): Catalogue {
  const file = new TextFile(bytes);
  // Real files repeat keys, and the check for that takes quadratic time. The parser knows no lone CR.
  const source = file.text.replace(/\r(?!\n)/g, "\n");
  // With its tag resolved, an !!omap would hold pairs that have no place in the file.
  const { contents, errors } = parseDocument(source, {
    uniqueKeys: false,
    prettyErrors: false,
    resolveKnownTags: false,
  });
  for (const { code, message, pos } of errors) {
    if (code === "MULTIPLE_DOCS") throw file.malformed("holds several YAML documents. Give each a file.", pos[0]);
    throw file.malformed(`is not valid YAML: ${withoutControls(message.slice(0, 150))}. Mend it.`, pos[0]);
  }
  if (isCollection(contents)) return dataCatalogue(file, memberOf(file, "", contents, [], false));
  if (contents === null || (isScalar(contents) && contents.value === null)) {
    return { file, root: { name: "", start: 0, end: 0 } };
  }
  throw file.malformed("holds no map or list of strings.", contents.range[0]);
}

/** A block's range takes in the blank lines after it. */
function stretchOf({ text }: TextFile, node: Node): { start: number; end: number } {
  let [start, end] = node.range as Range;
  while (end > start && " \t\r\n".includes(text[end - 1])) end--;
  if (isScalar(node) && node.type?.startsWith("BLOCK")) while (end < text.length && " \t".includes(text[end])) end++;
  return { start, end };
}

function memberOf(file: TextFile, name: string, node: Node, path: readonly string[], inFlow: boolean): Member {
  const own = { name, ...stretchOf(file, node), isNeeded: isAlias(node) || node.anchor !== undefined };
  if (isScalar(node) && isWords(node)) {
    const value = isSwitch(name, node) ? switchOf(file, node, inFlow) : stringOf(file, node, path.join("."), inFlow);
    return { ...own, value };
  }
  if (!isCollection(node)) return own;
  if (path.length > MOST_DEPTH) throw file.malformed(`nests more than ${MOST_DEPTH} levels.`, own.start);

  const isFlow = node.flow === true;
  const members = isMap(node)
    ? node.items.map((pair) => memberOfPair(file, pair as Pair<Node, Node>, path, isFlow))
    : node.items.map((item, i) => withDash(file, memberOf(file, `${i}`, item as Node, [...path, `${i}`], isFlow)));
  const end = isFlow ? own.end : (members.at(-1)?.end ?? own.end);
  const isNeeded = own.isNeeded || members.some((member) => member.isNeeded);
  return { ...own, end, members, isNeeded, isList: !isMap(node), hasCommas: isFlow };
}

function withDash({ text }: TextFile, item: Member): Member {
  let start = item.start;
  while (start > 0 && " \t\r\n".includes(text[start - 1])) start--;
  return text[start - 1] === "-" ? { ...item, start: start - 1 } : item;
}

function memberOfPair(
  file: TextFile,
  { key, value }: Pair<Node, Node>,
  path: readonly string[],
  inFlow: boolean,
): Member {
  const place = stretchOf(file, key);
  const name = isScalar(key) ? (key.source ?? "") : file.text.slice(place.start, place.end);
  const member = value ? memberOf(file, name, value, [...path, name], inFlow) : { name, ...place };
  const isOrdinary = isScalar(key) && !key.anchor && !key.tag && file.text.slice(place.start - 2, place.start) !== "? ";
  const rename = (name: string): Edit => ({ ...place, text: inlineScalar(name, (key as Scalar).type, inFlow) });
  return { ...member, start: place.start, ...(isOrdinary ? { rename } : { isNeeded: true }) };
}

function stringOf(file: TextFile, node: Scalar, path: string, inFlow: boolean): Value {
  const { start, end } = stretchOf(file, node);
  const spell = (text: string): string =>
    node.type?.startsWith("BLOCK")
      ? blockScalar(text, file.text.slice(start, end), file.lineEnd)
      : inlineScalar(text, node.type, inFlow);
  return {
    text: readString(node.value as string, path),
    textFor: (target) => readString(node.value as string, path, target),
    write: (text) => ({ start, end, text: spell(writeRich(text)) }),
  };
}

/** It is copied, and yet a string, since in a Spanish file a person may have written `no` for "No". */
function switchOf(file: TextFile, node: Scalar, inFlow: boolean): Value {
  const spell = (text: string): string => (SWITCH.test(text) ? text : inlineScalar(text, node.type, inFlow));
  return {
    text: verbatim(node.value as string),
    write: (text) => ({ ...stretchOf(file, node), text: spell(writeRich(text)) }),
  };
}

/** Not one with a tag of its own, nor what Ruby reads as a symbol. A bare "!" only says that a string follows. */
const isWords = ({ value, tag, type }: Scalar): boolean =>
  typeof value === "string" && /^!$|2002:str$/.test(tag ?? "!") && !(type === "PLAIN" && value.startsWith(":"));

/** YAML 1.1's booleans, as settings spell them. `Yes` and `yes: yes` are labels in a file for a reader of YAML 1.2. */
const isSwitch = (name: string, { value, type, tag }: Scalar): boolean =>
  type === "PLAIN" && !tag && SWITCH.test(value as string) && value !== name;

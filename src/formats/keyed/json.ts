/** JSON: plain, i18next, ICU, Flutter's ARB and Chrome's messages. The contents tell which. */
import type { Node } from "jsonc-parser";
import { type RichText, writeRich } from "../../text/rich.ts";
import { type Edit, TextFile } from "../edits.ts";
import type { Format, Passage } from "../format.ts";
import { TYPED_ARGUMENT } from "../icu/sign.ts";
import { jsonTreeOf, type Property, propertiesOf, stretchOf, valueIn } from "../json-tree.ts";
import type { Catalogue, Member, Value } from "./catalogue.ts";
import { dataCatalogue, readString } from "./data.ts";
import { keyedFormat } from "./keyed.ts";
import { gapBefore } from "./layout.ts";

export const json: Format = keyedFormat(readJson);
/** For files whose contents do not tell, as an ARB with no metadata does not. */
export const arb: Format = keyedFormat((bytes) => readJson(bytes, "arb"));
export const icu: Format = keyedFormat((bytes) => readJson(bytes, "icu"));
export const i18next: Format = keyedFormat((bytes) => readJson(bytes, "i18next"));

const DOUBLED_APOSTROPHE = /\p{L}''[\p{L}{]/u;
const MESSAGE_FIELDS = ["message", "defaultMessage", "messageformat"];
const BESIDE_MESSAGE = /^(description|placeholders|example|meaning|hash|comments?|file|start|end|line|col|id)$/;

export function readJson(bytes: Uint8Array, dialect?: "arb" | "icu" | "i18next"): Catalogue {
  const file = new TextFile(bytes);
  const tree = jsonTreeOf(file);
  if (!tree) return { file, root: { name: "", start: 0, end: 0 } };
  if (!tree.children) throw file.malformed("holds no object or list of strings.", tree.offset);

  const top = propertiesOf(tree);
  const names = new Set(top.map(({ name }) => name));
  const isArb =
    dialect === "arb" || top.some(({ name }) => name === "@@locale" || (name[0] === "@" && names.has(name.slice(1))));
  const entries =
    tree.type === "array" ? tree.children : top.flatMap(({ name, value }) => (name === "$schema" ? [] : value));
  const messageField = MESSAGE_FIELDS.find((field) => holdsDescribedMessages(entries, field));
  const syntax =
    dialect === "icu" ? "icu" : dialect === "i18next" ? undefined : syntaxOf(file.text, isArb, messageField);

  function isMetadata({ name, value }: Property, path: string, isDescribed: boolean): boolean {
    if (path !== "") return isDescribed && name !== messageField;
    return /^(\$schema|smartling)$/.test(name) || (name[0] === "@" && (isArb || value.type === "object"));
  }

  function memberOf(name: string, node: Node, path: string): Member {
    const pathTo = (child: string | number): string => (path === "" ? `${child}` : `${path}.${child}`);
    const own = { name, ...stretchOf(node), hasCommas: true };
    if (node.type === "array") {
      return { ...own, isList: true, members: node.children?.map((item, i) => memberOf(`${i}`, item, pathTo(i))) };
    }
    if (node.type !== "object") return node.type === "string" ? { ...own, value: stringOf(node, path) } : own;
    const isDescribed = messageField !== undefined && valueIn(node, messageField) !== undefined;
    const members = propertiesOf(node).map((property) => ({
      ...(isMetadata(property, path, isDescribed)
        ? {}
        : memberOf(property.name, property.value, pathTo(property.name))),
      ...{ name: property.name, ...stretchOf(property.node) },
      rename: (name: string): Edit => ({ ...stretchOf(property.key), text: JSON.stringify(name) }),
    }));
    return { ...own, members };
  }

  function stringOf(node: Node, path: string): Value {
    const text = readString(node.value, path);
    const write = (text: RichText): Edit => ({ ...stretchOf(node), text: JSON.stringify(writeRich(text)) });
    const isWords = text.some((part) => typeof part === "string");
    if (syntax && isWords) return { text: [node.value], syntax, write };
    return { text, textFor: (target) => readString(node.value, path, target), write };
  }

  const root = memberOf("", tree, "");
  if (isArb)
    return {
      file,
      root,
      relabel: ({ target }, isEmpty) => withLocale(file, tree, target.replaceAll("-", "_"), isEmpty),
    };
  return messageField ? { file, root } : dataCatalogue(file, root);
}

/** Real files have a misspelt field here and there, and a tool's settings at their top. */
function holdsDescribedMessages(entries: readonly Node[], field: string): boolean {
  const described = entries.filter(
    (entry) =>
      valueIn(entry, field)?.type === "string" &&
      propertiesOf(entry).every(({ name }) => name === field || BESIDE_MESSAGE.test(name)),
  );
  return described.length > 0 && described.length >= 0.9 * entries.length;
}

/** "{name}" alone proves nothing: Vue and others write that too, and have no quoting. */
function syntaxOf(json: string, isArb: boolean, messageField?: string): Passage["syntax"] {
  const isQuoted = DOUBLED_APOSTROPHE.test(json);
  if (isArb) return isQuoted ? "icu" : "icu-literal";
  const isIcu = (messageField ?? "message") !== "message" || TYPED_ARGUMENT.test(json);
  return isIcu || (isQuoted && /(?<!\{)\{\w+\}/.test(json)) ? "icu" : undefined;
}

function withLocale(file: TextFile, tree: Node, locale: string, isEmpty: boolean): Edit[] {
  const [old, [first]] = [valueIn(tree, "@@locale"), propertiesOf(tree)];
  if (old) return [{ ...stretchOf(old), text: JSON.stringify(locale) }];
  const at = tree.offset + 1;
  const gap = first ? gapBefore(file, stretchOf(first.node)) : "";
  return tree.type === "object"
    ? [{ start: at, end: at, text: `${gap}"@@locale": "${locale}"${isEmpty ? "" : ","}` }]
    : [];
}

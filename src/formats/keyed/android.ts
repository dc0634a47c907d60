/** Android's string resources: strings, arrays and plurals. */
import type { Format } from "../format.ts";
import { attributeOf, childrenOf, type XmlElement, XmlFile } from "../xml.ts";
import { readAndroidText, writeAndroidText } from "./android-text.ts";
import type { Catalogue, Member, Value } from "./catalogue.ts";
import { keyedFormat } from "./keyed.ts";

export const android: Format = keyedFormat(readAndroid);

export function readAndroid(bytes: Uint8Array): Catalogue {
  const file = new XmlFile(bytes);
  const { root } = file;
  if (root.name !== "resources")
    throw file.malformed("has no <resources> at its root, so it is not Android's.", root.start);
  const isOff = attributeOf(root, "translatable") === "false";
  const members = childrenOf(root).map((element) => memberOf(file, element, isOff));
  const locale = root.attributes.some(({ name }) => name === "tools:locale");
  return {
    file,
    root: { name: "", start: root.start, end: root.end, members },
    relabel: ({ target }) => (locale ? [file.withAttribute(root, "tools:locale", target.split("-")[0])] : []),
  };
}

function memberOf(file: XmlFile, element: XmlElement, isOff: boolean): Member {
  const product = attributeOf(element, "product");
  const name =
    (attributeOf(element, "name") ?? "") + (product === undefined || product === "default" ? "" : `@${product}`);
  const own = { name, start: element.start, end: element.end };
  if (isOff || attributeOf(element, "translatable") === "false") return { ...own, isSourceOnly: true };

  const kind = element.name === "item" ? attributeOf(element, "type") : element.name;
  if (kind === "string") return { ...own, value: stringOf(file, element) };
  if (kind !== "string-array" && kind !== "plurals") return own;
  const members = childrenOf(element, "item").map(
    (item, i): Member => ({
      ...{ name: attributeOf(item, "quantity") ?? `${i}`, start: item.start, end: item.end },
      rename: (quantity) => file.withAttribute(item, "quantity", quantity),
      value: stringOf(file, item),
    }),
  );
  return { ...own, members, isList: kind === "string-array", isPlural: kind === "plurals" };
}

function stringOf(file: XmlFile, element: XmlElement): Value {
  const inCdata = element.children.some(({ kind }) => kind === "cdata");
  return {
    text: readAndroidText(file, element),
    write: (text) => file.withContent(element, writeAndroidText(text, inCdata)),
  };
}

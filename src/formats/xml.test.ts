import fc from "fast-check";
import { expect, it } from "vitest";
import {
  attributeOf,
  childrenOf,
  elementsIn,
  escapeAttribute,
  escapeText,
  legalInXml,
  textIn,
  XmlFile,
} from "./xml.ts";

const read = (xml: string) => new XmlFile(Buffer.from(xml));

it("gives each node its place and its decoded text", () => {
  const file = read(
    `\ufeff<?xml version="1.0"?>\r\n<!DOCTYPE a [<!ENTITY app "X">]><a b='1>"&amp;'>🎉\r\n&lt;&app;!<c/><!--d--><![CDATA[<e>]]><?f g?></a >\r`,
  );
  expect(file.root.children.map((node) => [node.kind, file.written(node), textIn(node)])).toEqual([
    ["text", "🎉\r\n&lt;", "🎉\n<"],
    ["entity", "&app;", ""],
    ["text", "!", "!"],
    ["element", "<c/>", ""],
    ["comment", "<!--d-->", ""],
    ["cdata", "<![CDATA[<e>]]>", "<e>"],
    ["instruction", "<?f g?>", ""],
  ]);
  expect([attributeOf(file.root, "b"), file.written(file.root.attributes[0])]).toEqual(['1>"&', '1>"&amp;']);
  expect([file.startTag(file.root), file.endTag(file.root)]).toEqual([`<a b='1>"&amp;'>`, "</a >"]);
});

it("covers any content with its nodes, without a gap", () => {
  const unit = fc.constantFrom(
    "x",
    "\r\n",
    "&amp;",
    "🎉",
    "<b/>",
    "<b c='>'>y</b>",
    "<!--<-->",
    "<![CDATA[]]>",
    "<?p?>",
  );
  const property = fc.property(fc.string({ unit }), (content) => {
    const file = read(`<a>${content}</a>`);
    for (const element of elementsIn(file.root)) {
      const children = element.children.map((node) => file.written(node)).join("");
      expect(file.startTag(element) + children + file.endTag(element)).toBe(file.written(element));
    }
  });
  fc.assert(property, { seed: 1 });
});

it("reads back any text that it writes", () => {
  const unit = fc.constantFrom(..."a&<>\"'\t\r\n]\0\x1b\uffff🎉", "\ud800");
  const property = fc.property(fc.string({ unit }), (text) => {
    const file = read("<a b=''><c /></a>");
    const [inner] = childrenOf(file.root);
    const edits = [file.withAttribute(file.root, "b", text), file.withAttribute(inner, "d", text)];
    const { root } = new XmlFile(file.edited([...edits, file.withContent(inner, escapeText(text))]));
    const found = [attributeOf(root, "b"), attributeOf(childrenOf(root)[0], "d"), textIn(root)];
    expect(found).toEqual(Array(3).fill(legalInXml(text)));
  });
  fc.assert(property, { seed: 1 });
  expect(escapeAttribute("l'a\0")).toBe("l'a");
});

it("reads a declared encoding, and writes UTF-8 once there is a change", () => {
  const bytes = Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>é\x80</a>', "latin1");
  const file = new XmlFile(bytes);
  expect(file.edited([file.withContent(file.root, "é€")])).toBe(bytes);
  const edited = file.edited([file.withContent(file.root, `${textIn(file.root)}ș`)]);
  expect(Buffer.from(edited).toString()).toBe('<?xml version="1.0" encoding="UTF-8"?><a>é€ș</a>');
});

it("leaves an external entity unread", () => {
  const { root } = read('<!DOCTYPE a [<!ENTITY x SYSTEM "package.json">]><a>&x;</a>');
  expect(root.children).toMatchObject([{ kind: "entity", text: "x" }]);
});

it.each([
  ["<a>\n<b></a>", "<b> is not closed", 2, 7],
  ["<a>\n&lt; R & D\n</a>", 'bare "&"', 2, 8],
  ["<a>\n&nbsp;</a>", "undefined entity", 2, 6],
  ["", "root element", 1, 1],
  ['<?xml version="1.0" encoding="Klingon"?><a/>', "Klingon", 1, 1],
  ["<a>".repeat(100_000), "more than 256", 1, 769],
])("names the place of a fault (%#)", (xml, cause, line, column) => {
  const fault = { message: expect.stringContaining(cause), place: { line, column } };
  expect(() => read(xml)).toThrow(expect.objectContaining(fault));
});

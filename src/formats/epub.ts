/** EPUB 2 and 3: the chapters, the table of contents, and the title. */
import { archiveFormat, type Contents, lacking, rootOf } from "./archive/parts.ts";
import { ancestorNamed, attributeUnits, childNamed, contentUnits, type Reader, xmlPart } from "./archive/xml-part.ts";
import type { Member, Zip } from "./archive/zip.ts";
import { directionOf } from "./direction.ts";
import { Malformed } from "./format.ts";
import { HtmlFile } from "./html/html.ts";
import { attributeOf, childrenOf, elementsIn, localName, textIn, type XmlElement, type XmlFile } from "./xml.ts";

const CONTAINER = "META-INF/container.xml";
/** These only disguise a font, so that it cannot be installed. */
const FONT_OBFUSCATION = ["http://www.idpf.org/2008/embedding", "http://ns.adobe.com/pdf/enc#RC"];

const named = (root: XmlElement | undefined, name: string): XmlElement[] =>
  root ? elementsIn(root).filter((element) => localName(element) === name) : [];

/** For the package's own file, and for EPUB 2's table of contents. */
function catalogueReader(file: XmlFile): Reader {
  const [language] = named(file.root, "language");
  return {
    units(element) {
      const name = localName(element);
      if (name === "reference") return attributeUnits(file, element, ["title"]);
      const isLabel = name === "text" && !ancestorNamed(element, /^(docAuthor|pageTarget)$/);
      return isLabel || name === "title" || name === "description" ? contentUnits(element) : [];
    },
    languageEdits(element, target) {
      if (element === language) return [file.withContent(element, target)];
      const isTranslated = element === file.root || /^(title|description|navLabel|docTitle)$/.test(localName(element));
      const values = { "xml:lang": isTranslated && target, "page-progression-direction": directionOf(target) };
      return Object.entries(values).flatMap(([name, value]) =>
        value && attributeOf(element, name) ? [file.withAttribute(element, name, value)] : [],
      );
    },
  };
}

function memberAt(zip: Zip, href: string, base: string): Member | undefined {
  try {
    const { pathname } = new URL(href, `epub:/${base.split("/").map(encodeURIComponent).join("/")}`);
    return zip.find(decodeURIComponent(pathname.slice(1)));
  } catch {
    // It is a name with a bare "%".
    return zip.find(base.replace(/[^/]*$/, "") + href);
  }
}

function contentsOf(zip: Zip): Contents {
  const methods = named(rootOf(zip, "META-INF/encryption.xml"), "EncryptionMethod");
  if (methods.some((method) => !FONT_OBFUSCATION.includes(attributeOf(method, "Algorithm") ?? ""))) {
    throw new Malformed("is locked by DRM. Use a copy that has none.");
  }
  const path = attributeOf(named(rootOf(zip, CONTAINER), "rootfile")[0], "full-path") ?? CONTAINER;
  const [own, root] = [zip.find(path), rootOf(zip, path)];
  if (!own || !root || path === CONTAINER) throw lacking(own ? "package document" : path, "an EPUB");

  const [language] = named(root, "language").map((element) => textIn(element).trim());
  const items = childrenOf(childNamed(root, "manifest"));
  const byId = new Map(items.map((item) => [attributeOf(item, "id"), item]));
  const spine = named(root, "itemref").flatMap((reference) => byId.get(attributeOf(reference, "idref")) ?? []);
  const contents: Contents = new Map([[own, xmlPart(catalogueReader)]]);
  for (const item of [...spine, ...items]) {
    const [member, type] = [
      memberAt(zip, attributeOf(item, "href") ?? "", path),
      attributeOf(item, "media-type") ?? "",
    ];
    if (member && type.includes("html")) contents.set(member, (bytes) => new HtmlFile(bytes, language));
    if (member && type.includes("dtbncx")) contents.set(member, xmlPart(catalogueReader));
  }
  return contents;
}

export const epub = archiveFormat(contentsOf);

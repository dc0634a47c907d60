/** Without the characters that XML cannot hold, not even as references. */
export const legalInXml = (text: string): string =>
  text.replace(/[^\t\n\r\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "");

const NAMED: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
const reference = (character: string): string => NAMED[character] ?? `&#${character.charCodeAt(0)};`;

export const escapeText = (text: string): string => legalInXml(text).replace(/[&<>\r]/g, reference);

export const escapeAttribute = (text: string, quote = '"'): string =>
  legalInXml(text).replace(quote === "'" ? /[&<>'\t\n\r]/g : /[&<>"\t\n\r]/g, reference);

/** The start of an XML file up to the name of its encoding, and that name. */
export const XML_ENCODING = /^(\s*<\?xml\s[^>]*?encoding\s*=\s*["'])([\w.:-]+)/;

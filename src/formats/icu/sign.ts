/** How an ICU choice starts. It is apart from the parser, which is loaded only for a text that has one. */
export const CHOICE = /\{\s{0,80}[\p{L}\p{N}_]{1,80}\s{0,80},\s{0,80}(?:plural|select|selectordinal)\s{0,80},/u;

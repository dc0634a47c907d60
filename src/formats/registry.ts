/** Every format by its name, and how a file's name and contents tell which it has. Each is loaded when first needed. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { DragomanError } from "../base/errors.ts";
import type { Format } from "./format.ts";

interface Row {
  /** Without their dots. */
  readonly endings: readonly string[];
  /** Of the rows that share an ending, the first that recognises the file's text wins. With no test, it takes any. */
  readonly recognises?: (text: string) => boolean;
  /** It is no text, so it has no encoding and does not go to a terminal. */
  readonly isArchive?: boolean;
  readonly load: () => Promise<Format>;
}

const ROWS: Readonly<Record<string, Row>> = {
  json: { endings: ["json"], load: async () => (await import("./keyed/json.ts")).json },
  i18next: { endings: [], load: async () => (await import("./keyed/json.ts")).i18next },
  icu: { endings: [], load: async () => (await import("./keyed/json.ts")).icu },
  chrome: { endings: [], load: async () => (await import("./keyed/json.ts")).json },
  arb: { endings: ["arb"], load: async () => (await import("./keyed/json.ts")).arb },
  yaml: { endings: ["yml", "yaml"], load: async () => (await import("./keyed/yaml.ts")).yaml },
  po: { endings: ["po", "pot"], load: async () => (await import("./po/po.ts")).po },
  xliff: {
    endings: ["xlf", "xliff"],
    load: async () => (await import("./xliff/xliff.ts")).xliff,
  },
  android: {
    endings: ["xml"],
    recognises: (text) => /<resources[\s/>]/.test(text),
    load: async () => (await import("./keyed/android.ts")).android,
  },
  strings: { endings: ["strings"], load: async () => (await import("./apple/strings.ts")).strings },
  xcstrings: { endings: ["xcstrings"], load: async () => (await import("./apple/xcstrings.ts")).xcstrings },
  text: { endings: ["txt"], load: async () => (await import("./plain.ts")).plain },
  html: { endings: ["html", "htm", "xhtml"], load: async () => (await import("./html/html.ts")).html },
  markdown: {
    endings: ["md", "markdown", "mdown", "mdoc"],
    load: async () => (await import("./markdown/markdown.ts")).markdown,
  },
  mdx: { endings: ["mdx"], load: async () => (await import("./markdown/markdown.ts")).mdx },
  srt: { endings: ["srt"], load: async () => (await import("./subtitles/subtitles.ts")).srt },
  vtt: { endings: ["vtt"], load: async () => (await import("./subtitles/subtitles.ts")).vtt },
  docx: { endings: ["docx"], isArchive: true, load: async () => (await import("./office/ooxml.ts")).ooxml },
  pptx: { endings: ["pptx"], isArchive: true, load: async () => (await import("./office/ooxml.ts")).ooxml },
  odt: { endings: ["odt"], isArchive: true, load: async () => (await import("./office/odt.ts")).odt },
  epub: { endings: ["epub"], isArchive: true, load: async () => (await import("./epub.ts")).epub },
};

/** Translated line by line, these would be ruined. Each has what to do instead, where there is a better way. */
const UNSUPPORTED: readonly (readonly [endings: string, kind: string, remedy?: string])[] = [
  ["pdf", "a PDF", "Translate the document that it was made from"],
  ["doc dot docm dotx rtf pages", "a document", "Save it as .docx or .odt"],
  ["ppt pps ppsx pptm odp", "a presentation", "Save it as .pptx"],
  ["xls xlsx xlsm ods numbers csv", "a spreadsheet", "Save it with tabs between its cells, as .tsv"],
  ["mobi azw azw3 fb2", "an e-book", "Convert it to .epub"],
  ["ass ssa sbv sub ttml dfxp", "a subtitle file", "Convert it to .srt or .vtt"],
  ["properties resx resw stringsdict plist ftl toml ini json5 jsonl", "a resource file"],
  ["mo", "a compiled catalogue", "Translate the .po file that it was made from"],
  ["tmx tbx", "a memory or a glossary", "Give it to --memory or --glossary"],
  ["rst adoc asciidoc tex ipynb", "a document", "Convert it to Markdown"],
  ["js mjs cjs jsx tsx vue svelte php py", "source code", "Move its strings to a JSON or PO file"],
  ["xml svg", "an unknown kind of XML"],
  ["zip tar 7z", "an archive", "Unpack it"],
];

export const FORMAT_NAMES: readonly string[] = Object.keys(ROWS);
/** Such as ".json". A file with any other ending is plain text, unless it is refused. */
export const FORMAT_ENDINGS: readonly string[] = [
  ...new Set(Object.values(ROWS).flatMap(({ endings }) => endings.map((ending) => `.${ending}`))),
];

/** A structured file of a kind that no format reads. */
export class Unsupported extends DragomanError {}

const endingOf = (name: string): string => /\.([^./\\]+?)(\.gz)?$/i.exec(name)?.[1].toLowerCase() ?? "";

/** Whether some format has this ending, though the contents may yet turn out to be another's. */
export const hasKnownEnding = (name: string): boolean => FORMAT_ENDINGS.includes(`.${endingOf(name)}`);

/** For the endings that say nothing. ".ts" may be Tsonga, a translation for Qt, or TypeScript. */
function kindByStart(ending: string, text: string): readonly [kind: string, remedy?: string] | undefined {
  if (text.startsWith("%PDF-")) return ["a PDF", UNSUPPORTED[0][2]];
  if (/^\s*<\?xml\s/.test(text)) return ["an unknown kind of XML"];
  return ending === "ts" && /^(import|export) /m.test(text) ? ["source code"] : undefined;
}

/** The name of a file's format. Where no format has the file's ending, its first kilobyte is enough. */
export function formatOf(name: string, contents: Uint8Array): string {
  const ending = endingOf(name);
  let decoded: string | undefined;
  const text = (): string => (decoded ??= new TextDecoder(getBOMEncoding(contents) ?? "utf-8").decode(contents));
  const found = Object.entries(ROWS).find(
    ([, { endings, recognises }]) => endings.includes(ending) && (recognises?.(text()) ?? true),
  );
  if (found) return found[0];

  const listed = UNSUPPORTED.find(([endings]) => endings.split(" ").includes(ending));
  const [kind, remedy] = listed?.slice(1) ?? kindByStart(ending, text()) ?? [];
  if (kind === undefined) return "text";
  const what = listed && ending !== "xml" && ending !== "pdf" ? `${kind} in the .${ending} format` : kind;
  throw new Unsupported(
    `${name} is ${what}, which Dragoman does not translate. ${remedy ?? "Convert it to XLIFF, PO or JSON"}, ` +
      "or ask for --format text to translate it line by line.",
  );
}

function rowOf(format: string): Row {
  if (Object.hasOwn(ROWS, format)) return ROWS[format];
  throw new DragomanError(`"${format}" is not a format. Give one of ${FORMAT_NAMES.join(", ")}.`);
}

export const isArchive = (format: string): boolean => rowOf(format).isArchive ?? false;
export const loadFormat = (format: string): Promise<Format> => rowOf(format).load();

/** Tags of HTML and JSX, and the shortcodes of Hugo, Liquid and Markdoc, which all have a name and attributes. */
import type { Span } from "../../text/marked.ts";

const { raw } = String;
export const TAG = raw`</?(?:[A-Za-z][\w.:-]*(?:[\s/](?:[^<>"']|"[^"]*"|'[^']*'){0,5000})?)?>`;
export const SHORTCODE = raw`(?:\{\{[<%](?:(?![>%]\}\})[^]){1,5000}[>%]\}\}|\{%(?:(?!%\})[^]){1,5000}%\})`;

const namesIn = (list: string): Set<string> => new Set(list.split(" "));

/** What these hold is no prose. */
const CODE = namesIn(
  "code codeblock code-toggle comment filetree highlight katex kbd math mermaid pre raw samp script style svg textarea tt var",
);
/** No sentence runs through these. */
const BLOCKS = namesIn(
  "address article aside audio blockquote body button caption center dd details dialog div dl dt fieldset figcaption " +
    "figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe label legend li main nav ol option p pre script " +
    "section select style summary table tbody td template tfoot th thead title tr ul video",
);
const VOID = namesIn("area br col embed hr img input link meta source track wbr");
const PROSE_ATTRIBUTES = namesIn(
  "alt aria-label caption description heading label linktext placeholder subtitle summary tagline text title tooltip",
);

export interface Tag {
  /** Empty for a comment or a fragment. */
  readonly name: string;
  readonly role: "open" | "close" | "alone";
  readonly isBlock: boolean;
  readonly isShortcode: boolean;
  /** It asks for what it holds to be left as it is. */
  readonly holdsCode: boolean;
}

export function tagOf(written: string): Tag {
  const [, slash, end, name = ""] =
    /^(?:<|\{\{[<%]|\{%-?)\s*(\/?)\s*((?<=%-?\s*)end)?([A-Za-z][\w.:/-]*(?<!\/))?/.exec(written) ?? [];
  const isShortcode = written.startsWith("{");
  const isAlone = /^<[!?]|\/\s*(?:[>%]\}\}|%\}|>)$/.test(written) || VOID.has(name);
  const refuses = /\stranslate=["']?no\b|\sclass(?:Name)?=["'][^"']*\bnotranslate\b/.test(written);
  return {
    name,
    role: slash || end ? "close" : isAlone ? "alone" : "open",
    isBlock: !isShortcode && BLOCKS.has(name === name.toUpperCase() ? name.toLowerCase() : name),
    isShortcode,
    holdsCode: refuses || CODE.has(name.toLowerCase()),
  };
}

const FENCE = /^\s*(?:`{3,}|~{3,}) ?([\w+#-]*).*\s+(?:\$ )?([\w-]*)/;

/**
 * The values of the attributes that a reader sees, without their quotation marks. A lone name, as "npm" is, stays.
 * So does the language or the command of a block of code that is `following`, as on a tab called "Yarn".
 */
export function proseAttributes(written: string, following: string): Span[] {
  const tools = FENCE.exec(following.toLowerCase())?.slice(1) ?? [];
  const values: Span[] = [];
  const value = written.startsWith("{") ? raw`"(?:[^"\\]|\\.)*"|'[^']*'` : `"[^"]*"|'[^']*'`;
  for (const { index, 0: whole, 1: name, 2: quoted } of written.matchAll(
    new RegExp(raw`\s([^\s="']+)\s*=\s*(${value})`, "g"),
  )) {
    const end = index + whole.length - 1;
    const text = quoted.slice(1, -1);
    if (PROSE_ATTRIBUTES.has(name.toLowerCase()) && !isName(text) && !tools.includes(text.toLowerCase())) {
      values.push({ start: end - quoted.length + 2, end });
    }
  }
  return values;
}

/** One word that is a command, a file or an identifier. */
export const isName = (text: string): boolean => !/\s/.test(text) && /^[a-z]|\w[./_]\w|[a-z][A-Z]/.test(text);

/** Where each element ends, by where it starts. */
export function elementEnds(text: string): Map<number, number> {
  const ends = new Map<number, number>();
  const open = new Map<string, number[]>();
  for (const { index, 0: written } of text.matchAll(new RegExp(`${SHORTCODE}|${TAG}`, "g"))) {
    const { name, role } = tagOf(written);
    if (!open.has(name)) open.set(name, []);
    if (role === "open") open.get(name)?.push(index);
    const start = role === "close" ? open.get(name)?.pop() : undefined;
    if (start !== undefined) ends.set(start, index + written.length);
  }
  return ends;
}

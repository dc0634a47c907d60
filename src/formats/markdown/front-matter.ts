/** The fields of front matter that a reader sees. All the others, such as slugs and tags, are a generator's. */
import { isPair, isScalar, parseDocument, type Scalar, visit } from "yaml";
import { writeRich } from "../../text/rich.ts";
import type { TextFile } from "../edits.ts";
import type { Stretch } from "./stretch.ts";
import type { Token } from "./tokens.ts";

const SEEN =
  /^(?:(?:sub|link|short|nav|menu|page|seo|meta|og|image|sidebar|pagination)[_-]?)?(?:title|description|label|text|alt)$|^(?:summary|excerpt|intro|lead|tagline|details|caption|heading)$/i;

function field(key: string, start: number, end: number, value: string, write: (value: string) => string): Stretch {
  return {
    kind: `front matter ${key}`,
    start,
    end,
    text: [value.trim()],
    holders: [],
    write: (text) => write(writeRich(text)),
  };
}

/** Jekyll reads YAML 1.1, where "No" is false, and others read 1.2. */
const staysPlain = (value: string): boolean =>
  (["1.1", "1.2"] as const).every((version) => {
    const document = parseDocument(`key: ${value}`, { version });
    return document.errors.length === 0 && document.get("key") === value;
  });

function scalarWriter(
  { type }: Scalar,
  written: string,
  lineEnd: string,
  isInFlow: boolean,
): (value: string) => string {
  const [, header, indent] = /^([|>][^\r\n]*[\r\n]+)( *)/.exec(written) ?? [];
  return (value) => {
    if (header)
      return (
        header + indent + value.trim().replace(/\r?\n/g, (type === "BLOCK_FOLDED" ? lineEnd : "") + lineEnd + indent)
      );
    if (type === "PLAIN" && !isInFlow && staysPlain(value)) return value;
    return type === "QUOTE_SINGLE" && !/\p{Cc}/u.test(value)
      ? `'${value.replaceAll("'", "''")}'`
      : JSON.stringify(value);
  };
}

function yamlFields(file: TextFile, start: number, end: number): Stretch[] {
  // The library takes a lone CR for no line end.
  const source = file.text.slice(start, end).replace(/\r(?!\n)/g, "\n");
  const document = parseDocument(source, { uniqueKeys: false, prettyErrors: false });
  const [error] = document.errors;
  if (error)
    throw file.malformed(`has front matter that is not YAML: ${error.message}. Correct it.`, start + error.pos[0]);
  const fields: Stretch[] = [];
  visit(document, {
    Pair(_, { key, value }, path) {
      if (!isScalar(key) || !SEEN.test(String(key.value)) || !isScalar(value) || typeof value.value !== "string")
        return;
      const [from, to] = value.range as number[];
      const written = file.text.slice(start + from, start + to).trimEnd();
      const isInFlow = path.some((node) => "flow" in node && node.flow);
      const name = [...path.filter(isPair).map((pair) => pair.key), key].join(".");
      const write = scalarWriter(value, written, file.lineEnd, isInFlow);
      fields.push(field(name, start + from, start + from + written.length, value.value, write));
    },
  });
  return fields;
}

/** A string on one line, in TOML or JSON. What JSON writes, TOML reads. */
const ASSIGNMENT =
  /^([ \t]*"?([\w-]+)"?[ \t]*[=:][ \t]*)("(?!"")(?:[^"\\\p{Cc}]|\\["\\nt]|\\u[\da-fA-F]{4})*"|'(?!'')[^'\r\n]*')/gmu;

export function assignedFields(text: string, start: number, end: number): Stretch[] {
  return Array.from(text.slice(start, end).matchAll(ASSIGNMENT)).flatMap(({ index, 1: lead, 2: key, 3: written }) => {
    const value = written.startsWith("'") ? written.slice(1, -1) : (JSON.parse(written) as string);
    const from = start + index + lead.length;
    return SEEN.test(key) ? [field(key, from, from + written.length, value, JSON.stringify)] : [];
  });
}

export function frontMatter(file: TextFile, { type, children }: Token): Stretch[] {
  const [start, end] = [children[0].end, children[children.length - 1].start];
  return type === "yaml" ? yamlFields(file, start, end) : assignedFields(file.text, start, end);
}

/** From a request's body to its fields, in each of the encodings that clients use. */
import type { IncomingMessage } from "node:http";
import { parse } from "node:querystring";
import { labelToName, TextDecoder } from "@exodus/bytes/encoding.js";
import { formatNumber } from "../base/wording.ts";
import type { Ticket } from "./queue.ts";
import { invalid, Refusal } from "./refusal.ts";

export type Fields = (name: string) => unknown;

/** A refused body is read to its end, within reason: a client that is still sending would see only a broken pipe. */
const MOST_SKIPPED_BYTES = 64 * 2 ** 20;

/** For all in a form but its file. */
const FORM_BYTES = 16_384;

const LISTS = ["q", "protect"];

const CHARSET = /;\s*charset\s*=\s*"?([\w:.-]{1,40})/i;

/** A form's values, with a character for each byte, since their encoding may be stated after them. */
type RawForm = (name: string) => { values: unknown[]; charset?: string };

export async function readFields(request: IncomingMessage, limit: number, ticket: Ticket): Promise<Fields> {
  const body = await readBody(request, limit, ticket);
  const type = request.headers["content-type"] ?? "";
  if (/^application\/([^;]+\+)?json\s*(;|$)/i.test(type)) return jsonFields(textOf(body, "the body"));
  const form = await formOf(body.toString("latin1"), type);
  const query = queryOf(request);
  // A browser states the encoding only by filling in a field of this name.
  const stated =
    CHARSET.exec(type)?.[1] ?? String(form("_charset_").values[0] || query("_charset_").values[0] || "utf-8");
  return (name) => fieldOf(name, decoded(query, name, stated), decoded(form, name, stated));
}

/** A form with a file, whose bytes must stay as they are. Its other fields are UTF-8. */
export async function readUpload(request: IncomingMessage, limit: number, ticket: Ticket): Promise<Fields> {
  const body = await readBody(
    request,
    limit + FORM_BYTES,
    ticket,
    `the file exceeds the limit of ${formatNumber(limit)} bytes`,
  );
  const type = request.headers["content-type"] ?? "";
  if (!/^multipart\/form-data/i.test(type)) throw invalid("missing file parameter. Send it as multipart/form-data");
  const [form, query] = [await multipartOf(body, type), queryOf(request)];
  return (name) => fieldOf(name, decoded(query, name, "utf-8"), form.getAll(name));
}

function decoded(form: RawForm, name: string, stated: string): unknown[] {
  const { values, charset = stated } = form(name);
  // Browsers send every line break of a form as CRLF.
  const decode = (value: string): string =>
    textOf(Buffer.from(value, "latin1"), name, charset).replaceAll("\r\n", "\n");
  return values.map((value) => (typeof value === "string" ? decode(value) : value));
}

/** A field that is given twice is a list, unless it says the same twice. The query's fields replace the form's. */
function fieldOf(name: string, inQuery: unknown[], inForm: unknown[]): unknown {
  const isList = LISTS.includes(name);
  const all = isList ? [...inQuery, ...inForm] : [...new Set(inQuery.length > 0 ? inQuery : inForm)];
  if (all.length > 1 && !isList) throw invalid(`${name} is given more than once. Give it once`);
  return all.length > 1 ? all : all[0];
}

const queryOf = ({ url = "" }: IncomingMessage): RawForm => urlEncoded(/\?(.*)/.exec(url)?.[1] ?? "");

/** Node's stream is read as it is, because making a web stream of it costs more than all else in a request. */
function readBody(
  request: IncomingMessage,
  limit: number,
  ticket: Ticket,
  fault?: string,
): Promise<Buffer<ArrayBuffer>> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let refusal: unknown;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit + MOST_SKIPPED_BYTES) reject(refusal);
      if (refusal) return;
      try {
        if (size > limit) throw invalid(fault ?? `the body exceeds the limit of ${formatNumber(limit)} bytes`);
        ticket.read(size);
        chunks.push(chunk);
      } catch (error) {
        refusal = error;
      }
    });
    request.on("end", () => (refusal ? reject(refusal) : resolve(Buffer.concat(chunks.splice(0)))));
    request.on("error", () => reject(invalid("the body was cut off")));
  });
}

function textOf(bytes: Uint8Array, what: string, charset = "utf-8"): string {
  const encoding = labelToName(charset);
  if (!encoding) throw invalid("the charset is not known. Send UTF-8");
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw invalid(`${what} is not ${encoding}. Send UTF-8, or a form whose Content-Type has the right charset`);
  }
}

function jsonFields(text: string): Fields {
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    // It is refused below.
  }
  if (typeof json !== "object" || json === null || Array.isArray(json)) {
    throw new Refusal(400, 'Invalid JSON format: send an object, such as { "q": "Hello" }');
  }
  return (name) => Reflect.get(json, name);
}

function urlEncoded(text: string): RawForm {
  // `unescape` makes a character of each %XX. It knows %uXXXX too, which is plain text in a form.
  const values = parse(text, "&", "=", {
    maxKeys: 0,
    decodeURIComponent: (part) => unescape(part.replaceAll("%u", "%25u")),
  });
  return (name) => ({ values: [values[name] ?? []].flat() });
}

function multipartOf(body: string | Buffer<ArrayBuffer>, type: string): Promise<FormData> {
  return new Response(body, { headers: { "content-type": type } }).formData().catch(() => {
    throw invalid("the form cannot be read");
  });
}

async function formOf(body: string, type: string): Promise<RawForm> {
  if (body === "" || /^application\/x-www-form-urlencoded/i.test(type)) return urlEncoded(body);
  if (!/^multipart\/form-data/i.test(type)) throw invalid("the Content-Type must be application/json, or a form's");
  const form = await multipartOf(body, type);
  // FormData drops the headers of a part, where Java's clients state its encoding.
  const headersOf = (name: string): string =>
    new RegExp(`^content-disposition: form-data; name="?${name}"?(\r\n.{1,200}){1,5}`, "im").exec(body)?.[0] ?? "";
  return (name) => ({ values: form.getAll(name), charset: CHARSET.exec(headersOf(name))?.[1] });
}

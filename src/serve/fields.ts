/** From a request's body to its fields, in each of the encodings that clients use. */
import type { IncomingMessage } from "node:http";
import { formatNumber } from "../wording.ts";
import type { Ticket } from "./queue.ts";
import { invalid, Refusal } from "./refusal.ts";

export type Fields = (name: string) => unknown;

/** A refused body is read to its end, within reason: a client that is still sending would see only a broken pipe. */
const MOST_SKIPPED_BYTES = 64 * 2 ** 20;

const UTF8 = new TextDecoder("utf-8", { fatal: true });

export async function readFields(request: IncomingMessage, limit: number, ticket: Ticket): Promise<Fields> {
  const body = await readBody(request, limit, ticket);
  const type = request.headers["content-type"] ?? "";
  if (/^application\/([^;]+\+)?json\s*(;|$)/i.test(type)) return jsonFields(textOf(body));
  const form = await formOf(body, type);
  const query = new URLSearchParams(/\?(.*)/.exec(request.url ?? "")?.[1]);
  return (name) => {
    const value = query.get(name) ?? form.get(name);
    // Browsers send every line break of a form as CRLF.
    return typeof value === "string" ? value.replaceAll("\r\n", "\n") : value;
  };
}

/** Node's stream is read as it is, because making a web stream of it costs more than all else in a request. */
function readBody(request: IncomingMessage, limit: number, ticket: Ticket): Promise<Buffer<ArrayBuffer>> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let refusal: unknown;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit + MOST_SKIPPED_BYTES) reject(refusal);
      if (refusal) return;
      try {
        if (size > limit) throw invalid(`the body exceeds the limit of ${formatNumber(limit)} bytes`);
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

function textOf(body: Uint8Array): string {
  try {
    return UTF8.decode(body);
  } catch {
    throw invalid("the body is not UTF-8");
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

async function formOf(body: Buffer<ArrayBuffer>, type: string): Promise<{ get: Fields }> {
  if (body.length === 0 || /^application\/x-www-form-urlencoded/i.test(type)) return new URLSearchParams(textOf(body));
  if (!/^multipart\/form-data/i.test(type)) throw invalid("the Content-Type must be application/json, or a form's");
  return new Response(body, { headers: { "content-type": type } }).formData().catch(() => {
    throw invalid("the form cannot be read");
  });
}

/** A file that is read whole, for a format. */
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { DragomanError } from "../base/errors.ts";
import { XML_ENCODING } from "../base/xml-declaration.ts";
import { nameOf, readBytes, type Source } from "./bytes.ts";
import { decoderFor } from "./encoding.ts";

const MOST_MEBIBYTES = 512;

export async function readWholeFile(source: Source): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of readBytes(source)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MOST_MEBIBYTES * 2 ** 20) {
      throw new DragomanError(`${nameOf(source)} is larger than ${MOST_MEBIBYTES} MiB. Split it into smaller files.`);
    }
  }
  return Buffer.concat(chunks);
}

/** Where a PO file's header states an encoding. */
const PO_ENCODING = /(^"Content-Type:[^"\n]*charset=)[\w-]+/m;

/** A file in a named encoding becomes UTF-8, which can hold any translation. A byte-order mark overrules the name. */
export async function asUtf8(name: string, bytes: Uint8Array, encoding: string | undefined): Promise<Uint8Array> {
  if (encoding === undefined) return bytes;
  const decoder = await decoderFor(encoding);
  if (getBOMEncoding(bytes) || decoder.encoding === "utf-8") return bytes;
  try {
    return Buffer.from(decoder.decode(bytes).replace(XML_ENCODING, "$1UTF-8").replace(PO_ENCODING, "$1UTF-8"));
  } catch {
    throw new DragomanError(`${name} is not valid ${decoder.encoding}. Name another --encoding, or save it as UTF-8.`);
  }
}

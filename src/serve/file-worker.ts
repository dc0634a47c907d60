/** The entry point of a thread that takes one file apart and puts it together. The models are its parent's. */
import { parentPort, workerData } from "node:worker_threads";
import type { Passage } from "../formats/format.ts";
import { translateFile } from "../formats/translate-file.ts";
import type { PassageTranslator } from "../formats/translate-spans.ts";
import { packError, unpackError } from "../worker/messages.ts";
import type { FileJob, FromFileWorker, ToFileWorker } from "./file-thread.ts";

if (!parentPort) throw new Error("file-worker runs only as a worker thread");
const port = parentPort;
const send = (message: FromFileWorker): void => port.postMessage(message);

const { bytes, name, target } = workerData as FileJob;
let languages: PassageTranslator["languages"];
let lastId = 0;
const waiting = new Map<number, (answer: ToFileWorker) => void>();
port.on("message", (answer: ToFileWorker) => waiting.get(answer.id)?.(answer));

const translator: PassageTranslator = {
  get languages() {
    return languages;
  },
  async translatePassages(texts: readonly (string | Passage)[], { beam, alternatives }) {
    const id = ++lastId;
    send({ kind: "texts", id, texts, options: { beam, alternatives } });
    const answer = await new Promise<ToFileWorker>((resolve) => waiting.set(id, resolve));
    waiting.delete(id);
    if ("error" in answer) throw unpackError(answer.error);
    languages = { source: answer.source, target };
    return answer.translations;
  },
};

await translateFile(translator, bytes, { name, target }).then(
  ({ strings: _, ...file }) => send({ kind: "file", file }),
  (error: unknown) => send({ kind: "failure", error: packError(error) }),
);

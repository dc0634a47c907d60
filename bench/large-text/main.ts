/**
 * The peak memory of one large text, beyond that of a model at work on full batches. The text is a corpus's, repeated.
 * With --replay the worker translates each distinct piece once, so that 100 MB take a minute and not hours.
 */
import { parseArgs } from "node:util";
import { formatNumber } from "../../src/base/wording.ts";
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { WorkerClient } from "../../src/worker/client.ts";
import { LONGEST_PIECE } from "../../src/worker/large-text.ts";
import type { FromWorker, ToWorker } from "../../src/worker/messages.ts";
import { startNodeThread } from "../../src/worker/node-thread.ts";
import type { StartThread } from "../../src/worker/thread.ts";

const MOST_TIMES = 10;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    megabytes: { type: "string", default: "10" },
    threads: { type: "string", default: "2" },
    replay: { type: "boolean" },
  },
});

/** Each answer is a fresh copy, as a worker's is. */
const replaying: StartThread = (onMessage, onEnd) => {
  const answers = new Map<string, FromWorker>();
  let asked = "";
  const thread = startNodeThread((message) => {
    if (message.kind === "answer") answers.set(asked, structuredClone(message));
    onMessage(message);
  }, onEnd);
  function postMessage(message: ToWorker): void {
    asked = message.kind === "translate" ? message.texts.join() : message.kind;
    const known = answers.get(asked);
    if (known) setImmediate(() => onMessage({ ...structuredClone(known), id: message.id }));
    else thread.port.postMessage(message);
  }
  return { ...thread, port: { postMessage } };
};

const languages = { source: "en", target: "de" };
const lines = (await readAllPairs(positionals[0], { languages })).map(([source]) => source);
let block = "";
for (let i = 0; block.length < 0.95 * LONGEST_PIECE; i++) block += `${lines[i % lines.length]}\n`;

const loading = { ...languages, threads: Number(flags.threads) };
const worker = await WorkerClient.load(flags.replay ? replaying : startNodeThread, [flags.model], loading);
const options = { ...languages, beam: 1 };
const idle = process.memoryUsage.rss();
await worker.translate(0, lines.slice(0, 512), { ...options, split: false });

const before = process.memoryUsage.rss();
const text = `${block}\n`.repeat(Math.ceil((1e6 * Number(flags.megabytes)) / Buffer.byteLength(block)));
const size = Buffer.byteLength(text);
const [translation] = await worker.translate(0, [text], options);
const times = (): number => (1024 * process.resourceUsage().maxRSS - before) / size;
const peak = times();
console.log(`Full batches take ${formatNumber(Math.round((before - idle) / 1e6))} MB more than the idle model.`);
console.log(
  `${formatNumber(size)} bytes, with ${formatNumber(translation.warnings.length)} warnings, took ${peak.toFixed(1)} ` +
    `times their size, the text itself included. Reading all ${formatNumber(translation.sentences.length)} ` +
    `sentences makes that ${times().toFixed(1)}.`,
);
await worker.dispose();
if (peak > MOST_TIMES) process.exitCode = 1;

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { numbers, strings } from "./checks.ts";
import { KEYS, PAIRS, SOURCE, TARGET, WORDS } from "./inputs.ts";

const manifest = createRequire(import.meta.url).resolve("dragoman/package.json");
const main = join(dirname(manifest), JSON.parse(readFileSync(manifest, "utf8")).bin.dragoman);

async function dragoman(line: string): Promise<string> {
  return (await promisify(execFile)(process.execPath, [main, ...line.split(" ")])).stdout;
}

const files = {
  ...{ "source.txt": SOURCE, "target.txt": TARGET, "one.tsv": PAIRS[0].join("\t"), "words.tsv": WORDS[0].join("\t") },
  ...{
    "glossary.tsv": "pear\tBirne",
    "terms.txt": "Dragoman",
    "recipe.yaml": "patience: 1",
    "rows.yaml": "slow: { clipNorm: 0.1 }",
  },
};
for (const [name, line] of Object.entries(files)) writeFileSync(name, `${line}\n`);

const device = "--device cpu --precision float32 --threads 1";
const reading = "--pair en-de --format csv --encoding utf-8 --columns 1,2 --delimiter \t";
const text = `${reading} --valid one.tsv --max-characters 500 --max-ratio 9 --keep-duplicates --keep-empty`;
const keys = Object.entries(KEYS)
  .map(([key, value]) => `--set ${key}=${value}`)
  .join(" ");
const budget = "--preset tiny --steps 1 --minutes 60 --batch-tokens 64 --vocab-size 330 --seed 3 --checkpoint-every 5";
const training = `pairs.tsv ${text} ${budget} --config recipe.yaml ${keys} ${device}`;
const tuning = `words.tsv --valid words.tsv --from model --target de --steps 1 ${device}`;
const search = `--model model --beam 8 --alpha 0.6 --max-length 60 --target de ${device}`;
const terms = "--glossary glossary.tsv --do-not-translate terms.txt";

/** Each command line, with a check of what it prints. */
const CASES: Record<string, (printed: string) => void> = {
  [`train ${training} --out by-command`]: () => {
    const { seed, patience } = JSON.parse(readFileSync("by-command/run.json", "utf8")).settings;
    assert.deepEqual([seed, patience], [3, KEYS.patience]);
  },
  [`train ${tuning} --out tuned-by-command`]: () => assert(existsSync("tuned-by-command/model.safetensors")),
  [`ablate ${training} --out table-by-command --rows C6 --seeds 1 --json`]: (printed) =>
    numbers(JSON.parse(printed).rows[1].bleu.mean),
  [`ablate ${tuning} --out own-by-command --rows-from rows.yaml`]: (printed) => assert.match(printed, /slow/),
  [`translate source.txt ${search} ${terms} --format text --encoding utf-8 --json --alternatives 3 --attention`]: (
    printed,
  ) => {
    const { text, score, alternatives, warnings, attention } = JSON.parse(printed);
    assert.deepEqual([text, warnings], [TARGET, []]);
    numbers(score, alternatives[0].score, attention.length);
  },
  [`translate source.txt ${search} --no-split`]: (printed) => assert.equal(printed, `${TARGET}\n`),
  [`evaluate one.tsv ${search} ${terms} ${reading} --tokenize intl --json`]: (printed) =>
    assert.equal(Math.round(JSON.parse(printed).bleu), 100),
  [`evaluate one.tsv ${search} --no-split`]: (printed) => assert.match(printed, /100\.0/),
  "score target.txt target.txt --tokenize intl --lowercase --baseline source.txt --encoding utf-8 --json": (printed) =>
    assert.equal(Math.round(JSON.parse(printed).bleu), 100),
  [`inspect pairs.tsv ${text} --json`]: (printed) => assert.equal(JSON.parse(printed).kept, 16),
  "inspect one.tsv --print": (printed) => assert.deepEqual(JSON.parse(printed), PAIRS[0]),
  "tokenize source.txt --model model --side source --encoding utf-8": (printed) =>
    assert.match(printed, /^282 310 .* 306 1$/m),
  "export --model model --out exported --format dragoman --precision int8": () =>
    assert(existsSync("exported/config.json")),
  doctor: (printed) => assert.match(printed, /cpu/i),
  "--version": (printed) => assert.match(printed, /^\d+\.\d+\.\d+/),
};

const waiting = Object.entries(CASES);
async function work(): Promise<void> {
  for (let next = waiting.shift(); next; next = waiting.shift()) next[1](await dragoman(next[0]));
}
await Promise.all([work(), work()]);

const limits = "--char-limit 100 --batch-limit 10 --body-limit 10000 --queue-limit 10";
const serving = `serve --model model --host 127.0.0.1 --port 0 --api-key key --cors * --beam 2 ${limits} ${device}`;
const server = spawn(process.execPath, [main, ...serving.split(" ")], { stdio: ["ignore", "ignore", "pipe"] });
const ended = once(server, "exit");
try {
  let url = "";
  for await (const line of createInterface(server.stderr)) {
    url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0] ?? "";
    if (url) break;
  }
  strings((await (await fetch(`${url}/health`)).json()).status);
} finally {
  server.kill();
  await ended;
}

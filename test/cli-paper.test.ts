import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, start } from "./support/cli.ts";
import { PAIRS, suiteFolder } from "./support/runs.ts";

const folder = suiteFolder();
const write = (name: string, lines: readonly string[]) => writeFileSync(join(folder, name), `${lines.join("\n")}\n`);
const references = PAIRS.map(([, target]) => target);
write(
  "pairs.tsv",
  PAIRS.map((pair) => pair.join("\t")),
);
write(
  "valid.tsv",
  PAIRS.slice(0, 4).map((pair) => pair.join("\t")),
);
write("small.yaml", ["layers: 1", "dModel: 16", "dFF: 32", "heads: 2", "vocabSize: 400", "batchTokens: 128"]);
write("good.de", references);
write(
  "poor.de",
  references.map((line) => line.replace(/ \S+/, "")),
);

const ABLATE = "ablate pairs.tsv --valid valid.tsv --config small.yaml --threads 1";

test("score labels paper-style BLEU, and compares with a baseline", async () => {
  const line = "score poor.de good.de --baseline good.de --tokenize paper-de";
  expect((await run(folder, line)).stdout).toMatch(
    /\nPaper-style BLEU +\d\d\.\d\d ± .* 100\.00 ± 0\.00 +0\.001 +worse +nrefs:1\|bs:1000/,
  );
  expect(JSON.parse((await run(folder, `${line} --json`)).stdout)).toMatchObject({
    ...{ bleuStyle: "paper", signature: expect.stringContaining("tok:paper-de") },
    comparison: { chrf: { baseline: { score: 100 } } },
  });
});

test("score takes --encoding for those of its files that are not Unicode", async () => {
  const line = "Мы читаем хорошую книгу дома";
  write("utf-8.ru", [line]);
  const codePage = new TextDecoder("windows-1251").decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  writeFileSync(
    join(folder, "old.ru"),
    Uint8Array.from(`${line}\n`, (letter) => codePage.indexOf(letter)),
  );
  expect((await run(folder, "score utf-8.ru old.ru")).stderr).toMatch(/old\.ru, line 1: .*--encoding/);
  for (const files of ["utf-8.ru old.ru", "old.ru utf-8.ru"]) {
    const { stdout } = await run(folder, `score ${files} --encoding windows-1251 --json`);
    expect(JSON.parse(stdout)).toMatchObject({ bleu: 100, chrf: 100 });
  }
});

test("ablate prints its rows beside the paper's, and takes rows from a file", async () => {
  const table = await run(folder, `${ABLATE} --steps 3 --out table --rows A1 --seeds 2`);
  expect(table.stdout).toMatch(
    /\nA1 +heads 1, dK 16, dV 16 +2 +[\d.]+ ± [\d.]+ +[\d.]+ ± [\d.]+ .* h 1 +5\.29 +24\.9 +-0\.9\n/,
  );
  write("rows.yaml", ["# mine", "thin:", "  dFF: 8"]);
  const own = await run(folder, `${ABLATE} --steps 3 --out table --rows-from rows.yaml --json`);
  expect(JSON.parse(own.stdout).rows).toMatchObject([
    { name: "base" },
    { name: "thin", change: { dFF: 8 }, runs: [{}] },
  ]);
});

test("Ctrl-C saves an ablation, and prints the table so far", async () => {
  write("endless.json", ['{ "endless": { "steps": 1000000 } }']);
  const { child, until, ended } = start(folder, `${ABLATE} --steps 3 --out stopped --rows-from endless.json`);
  await until("stderr", /Row endless.*Schedule/s);
  child.kill("SIGINT");
  const { status, stdout, stderr } = await ended;
  expect(status).toBe(130);
  expect(stdout).toMatch(/\nbase +1 .*\nendless +steps 1000000 +0\n/);
  expect(stderr).toContain("The same command resumes.");
});

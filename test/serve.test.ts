import { expect, it, onTestFinished } from "vitest";
import { Translator } from "../src/translate/translator.ts";
import { run } from "./support/cli.ts";
import { OWN_MODEL } from "./support/marian.ts";
import { post, startServe } from "./support/server.ts";

const LINES = [
  "The dog sees the cat. The old man sleeps!",
  "  Hi {name}, the cat sees https://example.org/a?b=1 🎉",
  "THE DOG SEES QUIMBY.",
  "",
  "The cat has 7,300 dogs & a <house>.",
];

it("gives the library's and the command line's answers, logs no text, and ends at a signal", async () => {
  const { child, ended, url } = await startServe("k");
  const translate = (changes) => post(`${url}/translate`, { source: "en", target: "de", api_key: "k", ...changes });

  const translator = await Translator.load(OWN_MODEL, { threads: 1 });
  onTestFinished(() => translator.dispose());
  const expected = await translator.translate(LINES, { alternatives: 2 });
  const command = await run(OWN_MODEL, "translate --model . --threads 1 --json --alternatives 2", LINES.join("\n"));
  const printed = command.stdout.trimEnd().split("\n");
  // The command line counts lines through its whole input.
  expect(printed.map((line) => JSON.parse(line, (key, value) => (key === "line" ? 1 : value)))).toEqual(expected);
  const { body } = await translate({ q: LINES, alternatives: 2 });
  expect({ warnings: LINES.map(() => []), ...body }).toEqual({
    translatedText: expected.map(({ text }) => text),
    alternatives: expected.map(({ alternatives }) => alternatives.map(({ text }) => text)),
    warnings: expected.map(({ warnings }) => warnings),
    confidence: expected.map(({ confidence }) => expect.closeTo(confidence, 2)),
    alternativeDetails: expected.map(({ alternatives }) =>
      alternatives.map(({ text, confidence, warnings }) => ({
        text,
        confidence: expect.closeTo(confidence, 2),
        warnings,
      })),
    ),
  });
  const html = "<p>The <b>dog</b> sees the cat &lt;i&gt;.</p>";
  expect((await translate({ q: html, format: "html", alternatives: 2 })).body).toMatchObject({
    translatedText: (await translator.translate(html, { format: "html" })).text,
    alternatives: [],
  });

  for (const name of ["source", "target", "format", "alternatives", "api_key"]) {
    expect((await translate({ q: "Quimby", [name]: "Quimby" })).body).toHaveProperty("error");
  }
  expect((await post(`${url}/translate?q=Quimby`, "Quimby", { body: "{Quimby" })).status).toBe(400);
  expect((await post(`${url}/Quimby`, "Quimby")).status).toBe(404);

  const second = await run(OWN_MODEL, `serve --model . --threads 1 --port ${new URL(url).port}`);
  expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining("another program has that port") });

  child.kill("SIGTERM");
  const { status, stdout, stderr } = await ended;
  expect([status, stdout]).toEqual([0, ""]);
  expect(stderr).toMatch(/^Device: .*\nListening on \S+\nFinishing the requests in flight\.\n$/m);
  expect(stderr).not.toMatch(/quimby/i);
});

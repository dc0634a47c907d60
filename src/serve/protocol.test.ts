import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { marianFolder, OWN_MODEL } from "../../test/support/marian.ts";
import { refusal, suiteFolder } from "../../test/support/runs.ts";
import { post, relabelled } from "../../test/support/server.ts";
import { type Server, serve } from "./serve.ts";

const folder = suiteFolder();
const ENGLISH = "The dog sees the cat and the old man with the house.";
const EN_DE = { q: ENGLISH, source: "en", target: "de" };
const GLOBALS = { Request, Response };
let server: Server;

beforeAll(async () => {
  const limits = { charLimit: 200, batchLimit: 3, bodyLimit: 5000, fileLimit: 0 };
  server = await serve({ models: [OWN_MODEL, relabelled(folder, "deu", "fra")], port: 0, threads: 1, ...limits });
}, 120_000);
afterAll(() => server.close());

const translate = async (changes: object = {}) =>
  (await post(`${server.url}/translate`, { ...EN_DE, ...changes })).body;
const get = async (path: string) => (await fetch(server.url + path)).json();
const send = (body, type?: string, path = "/translate") =>
  fetch(server.url + path, { method: "POST", body, headers: type ? { "content-type": type } : {} });

it("listens on loopback, and lets no other origin's page read a reply", async () => {
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  const response = await fetch(`${server.url}/health`, { headers: { origin: "https://example.org" } });
  expect([await response.json(), response.headers.has("access-control-allow-origin")]).toEqual([
    { status: "ok" },
    false,
  ]);
});

it("leaves the program's globals alone", () => {
  expect({ Request, Response }).toEqual(GLOBALS);
});

it("reads JSON, both kinds of form and the query alike", async () => {
  const q = `${ENGLISH}\nThe cat sleeps.`;
  const expected = await translate({ q });
  expect(expected.translatedText).toMatch(/^.+\n.+$/);
  expect(expected.translatedText).not.toBe(q);
  const fields = new URLSearchParams({ q, source: "EN", target: "de", format: "", alternatives: "0", api_key: "" });
  const multipart = new FormData();
  for (const [name, value] of fields) multipart.set(name, value);
  const replies = [
    ...[send(fields), send(multipart), send(undefined, undefined, `/translate/?${fields}`)],
    send(`\ufeff${JSON.stringify({ ...EN_DE, q, format: null })}`, "application/json; charset=utf-8"),
  ];
  for (const reply of replies) expect(await (await reply).json()).toEqual(expected);
});

it("reads a form in the charset that it states, wherever it does", async () => {
  const [form, multipart] = ["application/x-www-form-urlencoded", "multipart/form-data; boundary=x"];
  const fields = "q=Gr%FC%DFe+%80%2B%u20AC&source=de&target=de";
  const part = (name, value, header = "") =>
    `--x\r\nContent-Disposition: form-data; name="${name}"\r\n${header}\r\n${value}\r\n`;
  const parts = (header?: string) =>
    Buffer.from(
      `${part("source", "de")}${part("q", "Grüße \x80+%u20AC", header)}${part("target", "de")}--x--\r\n`,
      "latin1",
    );
  const replies = [
    send(fields, `${form}; charset=ISO-8859-1`),
    send(Buffer.from(fields.replace("%FC", "ü"), "latin1"), `${form};charset="windows-1252"`),
    send(`${fields}&_charset_=windows-1252`, form),
    send(parts(), `${multipart}; charset=ISO-8859-1`),
    send(parts("Content-Type: text/plain; charset=ISO-8859-1\r\n"), multipart),
  ];
  for (const reply of replies) expect(await (await reply).json()).toMatchObject({ translatedText: "Grüße €+%u20AC" });
  for (const reply of [
    send(fields, form),
    send(parts(), multipart),
    send(undefined, undefined, `/translate?${fields}`),
  ]) {
    expect(await (await reply).json()).toEqual({ error: expect.stringContaining("q is not UTF-8") });
  }
  expect((await send(fields, `${form}; charset=klingon`)).status).toBe(400);
});

it("gives alternatives and the detected language when asked, and as lists for a list", async () => {
  expect(Object.keys(await translate({ q: "Has he eaten the apples?" }))).toEqual(["translatedText", "confidence"]);
  const one = await translate({ source: "auto", alternatives: 2 });
  expect(one).toMatchObject({ detectedLanguage: { language: "en" }, alternatives: { length: 2 } });
  expect(await translate({ q: [ENGLISH, ""], source: "auto", alternatives: 2 })).toMatchObject({
    translatedText: [one.translatedText, ""],
    detectedLanguage: [one.detectedLanguage, { language: "en", confidence: 0 }],
    alternatives: [one.alternatives, []],
  });
});

it.each(["de", "fr"])("gives each sentence of a text in %s when asked, with its own alternatives", async (target) => {
  const sources = [ENGLISH, "The cat sleeps."];
  const reply = await translate({ q: `  ${sources.join("\n\n")}`, target, sentences: true, alternatives: 2 });
  expect(reply.sentences.map(({ source }) => source)).toEqual(sources);
  for (const { source, start, text, confidence, alternatives } of reply.sentences) {
    const alone = await translate({ q: source, target, alternatives: 2 });
    expect(reply.translatedText.slice(start, start + text.length)).toBe(alone.translatedText);
    expect(alternatives.map(({ text }) => text)).toEqual(alone.alternatives);
    expect(confidence).toBeCloseTo(alone.confidence, 2);
  }
  expect(reply.alternativeDetails).toEqual(
    reply.alternatives.map((text) => ({ text, confidence: expect.any(Number), warnings: expect.any(Array) })),
  );
});

it("chains two models, and echoes a text that is in the target language", async () => {
  const { translatedText: german } = await translate();
  const { translatedText: french } = await translate({ q: german, source: "de", target: "fr" });
  expect(french).not.toBe(german);
  expect((await translate({ target: "fr" })).translatedText).toBe(french);
  const q = "Der Hund sieht die Katze und den alten Mann.";
  expect(await translate({ q, source: "auto" })).toMatchObject({ translatedText: q });
});

it("detects each text of a list apart, and copies one in a language that no model reads", async () => {
  const [german, spanish] = ["Wo ist der Bahnhof?", "El perro ve al gato y al hombre viejo en la casa."];
  const reply = await translate({ q: ["I am hungry", german, spanish], source: "auto" });
  expect(reply).toMatchObject({
    translatedText: [(await translate({ q: "I am hungry" })).translatedText, german, spanish],
    detectedLanguage: [{ language: "en" }, { language: "de" }, { language: "es" }],
    confidence: [expect.any(Number), 1, 0],
  });
  expect(reply.warnings[2]).toMatchObject([{ kind: "untranslated", message: expect.stringContaining("Spanish") }]);
  expect((await translate({ q: spanish, source: "auto" })).error).toMatch(/not available .* from Spanish \(es\)/);
});

it("takes a form's repeated q as a list", async () => {
  const q = [ENGLISH, "The cat sleeps."];
  const fields = new URLSearchParams([
    ["source", "en"],
    ["target", "de"],
    ["target", "de"],
    ["q", q[1]],
  ]);
  const multipart = new FormData();
  for (const [name, value] of [["q", q[0]], ...fields]) multipart.append(name, value);
  for (const reply of [
    send(multipart),
    send(`q=${q[0]}&${fields}`, "application/x-www-form-urlencoded"),
    send(fields, undefined, `/translate?q=${q[0]}`),
  ]) {
    expect(await (await reply).json()).toEqual(await translate({ q }));
  }
});

it("serves a model whose target is chosen by a tag", async () => {
  const tagged = await serve({ models: [marianFolder()], port: 0, threads: 1, beam: 1 });
  onTestFinished(() => tagged.close());
  const statusFor = async (target) =>
    (await post(`${tagged.url}/translate`, { q: "Oui", source: "fr", target })).status;
  expect([await statusFor("de"), await statusFor("en")]).toEqual([200, 400]);
});

it("lists its languages and settings, and detects among them", async () => {
  expect(await get("/languages")).toEqual([
    { code: "en", name: "English", targets: ["en", "de", "fr"] },
    { code: "de", name: "German", targets: ["de", "fr"] },
    { code: "fr", name: "French", targets: ["fr"] },
  ]);
  expect(await get("/frontend/settings")).toMatchObject({
    ...{ charLimit: 200, keyRequired: false },
    language: { source: { code: "en", name: "English" }, target: { code: "de", name: "German" } },
  });
  const { body } = await post(`${server.url}/detect`, { q: "Le chien voit le chat et la maison de la femme." });
  expect(body[0]).toEqual({ language: "fr", confidence: expect.any(Number) });
});

it("describes routes that exist, and every field of a translation", async () => {
  const { paths } = await get("/spec");
  for (const [path, methods] of Object.entries(paths)) {
    expect((await ("post" in methods ? send(new URLSearchParams(EN_DE), "", path) : fetch(server.url + path))).ok).toBe(
      true,
    );
  }
  const { properties } = paths["/translate"].post.responses[200].content["application/json"].schema;
  expect(Object.keys(properties).join(" ")).toBe(
    "translatedText confidence detectedLanguage alternatives alternativeDetails warnings sentences attention",
  );
  expect(paths["/translate"].post.requestBody.content["application/json"].schema).toMatchObject({
    required: ["q", "source", "target"],
    properties: {
      q: { anyOf: [{ maxLength: 200 }, { items: { maxLength: 200 }, maxItems: 3 }] },
      format: { enum: ["text", "html"], default: "text" },
      alternatives: { type: "integer", maximum: 10, default: 0 },
      attention: { type: "boolean", default: false },
    },
  });
});

it.each([
  ...["", [], null].map((q) => [{ q }, "missing q"]),
  [{ source: undefined }, "missing source"],
  [{ target: "" }, "missing target"],
  [{ q: ["a", 1] }, "list of strings"],
  [{ source: ["en"] }, "short string"],
  [{ target: "ja" }, "ja is not supported"],
  [{ source: "de", target: "en" }, "English (en) is not available as a target language from German (de)"],
  [{ source: "auto", target: "en" }, "not available as a target"],
  [{ format: "pdf" }, "pdf format is not supported"],
  [{ alternatives: "many" }, "not a number"],
  [{ alternatives: 11 }, "<= 10"],
  [{ q: ["a", "🎉".repeat(201)] }, "(201) exceeds text limit (200)"],
  [{ q: "a".repeat(201) }, "(201) exceeds text limit (200)"],
  [{ q: ["a", "b", "c", "d"] }, "(4) exceeds text limit (3)"],
  [{ padding: " ".repeat(500_000) }, "limit of 5,000 bytes"],
])("refuses request %# with 400", async (changes, message) => {
  expect(await post(`${server.url}/translate`, { ...EN_DE, ...changes })).toMatchObject({
    status: 400,
    body: { error: expect.stringContaining(message) },
  });
});

it.each([
  ["[1]", "application/json", "/translate", 400, "Invalid JSON"],
  ["{", "application/json", "/detect", 400, "Invalid JSON"],
  [Buffer.from('{"q":"ü"}', "latin1"), "application/json", "/translate", 400, "not UTF-8"],
  ["{}", "text/plain", "/translate", 400, "Content-Type"],
  ["q", "multipart/form-data; boundary=x", "/translate", 400, "form cannot be read"],
  ["", "", "/suggest", 403, "disabled"],
  ["", "", "/translate_file", 403, "disabled"],
  ["q=a&source=en&source=de&target=de", "application/x-www-form-urlencoded", "/translate", 400, "more than once"],
  ["", "", "/languages", 405, "takes GET"],
  ["", "", "/nowhere", 404, "Not found"],
])("answers %s as %s at %s with %i", async (body, type, path, status, message) => {
  const response = await send(body, type, path);
  expect([response.status, await response.json()]).toEqual([status, { error: expect.stringContaining(message) }]);
});

it("counts requests under labels that no client can add to", async () => {
  await Promise.all([translate(), get("/a"), get("/b")]);
  const text = await (await fetch(`${server.url}/metrics`)).text();
  expect(text).toMatch(
    /^dragoman_request_duration_seconds_bucket\{le="\+Inf",route="\/translate",status="200"\} [1-9]/m,
  );
  expect(text).toMatch(/route="other",status="404"/);
  expect(text).not.toMatch(/route="\/[ab]"/);
  expect(text).toMatch(/^dragoman_queue_length 0$/m);
});

it.each([
  [{ port: 70_000 }, /"port" must be/],
  [{ apiKey: "" }, /"apiKey" must be/],
  [{ cors: ["https://example.org/"] }, /origin with no path/],
  [{ model: OWN_MODEL }, /Did you mean "models"/],
])("refuses the options %j", async (options, message) => {
  expect(await refusal(serve(options))).toMatch(message);
});

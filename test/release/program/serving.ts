import assert from "node:assert/strict";
import { type ServeOptions, type Server, serve } from "dragoman";
import { numbers, strings } from "./checks.ts";
import { DEVICE, SOURCE, signal, TARGET } from "./inputs.ts";

const options: ServeOptions = {
  ...{ models: ["model"], host: "127.0.0.1", port: 0, apiKey: "key", cors: ["*"], beam: 8, signal, ...DEVICE },
  ...{ charLimit: 100, batchLimit: 10, bodyLimit: 10_000, queueLimit: 10 },
};
const server: Server = await serve(options);
strings(server.url, server.device);

const get = (route: string): Promise<Response> => fetch(server.url + route);
function post(route: string, fields: object): Promise<Response> {
  const body = JSON.stringify({ api_key: "key", ...fields });
  return fetch(server.url + route, { method: "POST", headers: { "content-type": "application/json" }, body });
}

const fields = { q: SOURCE, source: "en", target: "de", format: "text" };
const one = await (await post("/translate", { ...fields, source: "auto", alternatives: 3, attention: true })).json();
assert.deepEqual([one.translatedText, one.detectedLanguage.language], [TARGET, "en"]);
const [{ source, target, encoder, decoder, cross }] = one.attention;
strings(one.alternatives[0], source[0], target[0], encoder[0][0], decoder[0][0], cross[0][0]);
const many = await (await post("/translate", { ...fields, q: [`<p>${SOURCE}</p>`], format: "html" })).json();
assert.deepEqual(many.translatedText, [`<p>${TARGET}</p>`]);
const form = new URLSearchParams({ ...fields, api_key: "key" });
assert.equal(
  (await (await fetch(`${server.url}/translate`, { method: "POST", body: form })).json()).translatedText,
  TARGET,
);

const [detected] = await (await post("/detect", { q: SOURCE })).json();
assert.equal(detected.language, "en");
numbers(detected.confidence, one.detectedLanguage.confidence);
const [{ code, name, targets }] = await (await get("/languages")).json();
assert.deepEqual([code, name, targets.includes("de")], ["en", "English", true]);
const { charLimit, keyRequired, language } = await (await get("/frontend/settings")).json();
assert.deepEqual([charLimit, keyRequired, language.source.code, language.target.code], [100, true, "en", "de"]);
assert.deepEqual(await (await get("/health")).json(), { status: "ok" });
assert("/translate" in (await (await get("/spec")).json()).paths);
const metrics = await (await get("/metrics?api_key=key")).text();
for (const name of [
  "queue_length",
  "request_duration_seconds_count",
  "translated_characters_total",
  "translated_texts_total",
])
  assert.match(metrics, new RegExp(`^dragoman_${name}\\b`, "m"));
for (const route of ["/", "/page.js", "/page.css", "/icon.svg"]) assert.equal((await get(route)).status, 200, route);

const refusals: [route: string, fields: object, status: number][] = [
  ["/translate", { ...fields, target: "fi" }, 400],
  ["/translate", { ...fields, api_key: "wrong" }, 403],
  ["/suggest", {}, 403],
];
for (const [route, sent, status] of refusals) {
  const reply = await post(route, sent);
  assert.equal(reply.status, status, route);
  strings((await reply.json()).error);
}
// The release refuses every file with 403. A later one may take files, but this request has none.
assert([400, 403].includes((await post("/translate_file", {})).status));

await server.close();
await server[Symbol.asyncDispose]();

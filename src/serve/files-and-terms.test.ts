import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { OWN_MODEL } from "../../test/support/marian.ts";
import { suiteFolder } from "../../test/support/runs.ts";
import { post, relabelled, untilMetrics } from "../../test/support/server.ts";
import { Directions } from "./directions.ts";
import { Glossaries } from "./glossaries.ts";
import { type Server, serve } from "./serve.ts";

const folder = suiteFolder();
const EN_DE = { source: "en", target: "de", api_key: "sesame" };
const notices: string[] = [];
let server: Server;

function saved(name: string, content: string): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

beforeAll(async () => {
  server = await serve({
    ...{ models: [OWN_MODEL, relabelled(folder, "deu", "fra")], port: 0, threads: 1, beam: 1, apiKey: EN_DE.api_key },
    ...{ fileLimit: 100_000, bodyLimit: 5000, queueLimit: 1, onNotice: (notice) => notices.push(notice) },
    ...{ glossary: new Map([["king", "Regent"]]), doNotTranslate: ["apples"], protect: [/~[a-z]+~/] },
    glossaryFiles: [saved("plain.txt", "dog = Köter"), saved("named.csv", "fr,de,en\nminet,Mieze,cat\n,Bude,house\n")],
  });
}, 120_000);
afterAll(() => server.close());

const translate = (q: string, changes = {}) => post(`${server.url}/translate`, { q, ...EN_DE, ...changes });
const textOf = async (q: string, changes = {}) => (await translate(q, changes)).body.translatedText;

describe("terms", () => {
  it("uses each glossary in its own directions", async () => {
    expect((await textOf("The dog sees the cat.\nThe king has apples.")).split("\n")).toEqual([
      expect.stringMatching(/Köter.*Mieze|Mieze.*Köter/),
      expect.stringMatching(/Regent.*apples|apples.*Regent/),
    ]);
    expect(await textOf("The cat sleeps.", { target: "fr" })).toContain("minet");
    expect(await textOf("The dog sees the king.", { source: "de", target: "fr" })).not.toMatch(/Köter|Regent/);
    expect(notices.join()).toMatch(/plain\.txt names no languages, so it serves only en-de/);
  });

  const directions = new Directions(
    ["de-en", "en-fr", "en-de"].map((pair) => ({
      name: pair,
      languageTags: [],
      languages: { source: pair.slice(0, 2), target: pair.slice(3) },
    })),
  );
  const load = (content: string) => Glossaries.load(directions, { glossaryFiles: [saved("other.csv", content)] });

  it("carries terms through a language that their file lacks", async () => {
    const glossaries = await load("de,fr\nMieze,minet\n");
    expect(await glossaries.along(["de", "en", "fr"])).toEqual([{ Mieze: "minet" }, { minet: "minet" }]);
    expect(await glossaries.along(["de", "en"])).toEqual([undefined]);
  });

  it("bears with synonyms in a file that it reads backwards, and refuses one that no model can use", async () => {
    const glossaries = await load("de,en\nMieze,cat\nKatze,cat\n");
    expect(await glossaries.along(["en", "de"])).toEqual([{ cat: "Mieze" }]);
    await expect(load("en,it\ncat,gatto\n")).rejects.toThrow("has terms in en, it, and no model");
  });
});

describe("patterns", () => {
  it("adds a request's to the server's", async () => {
    const q = "The ~old man~ sees the ~horse~.";
    expect(await textOf(q)).toContain("~horse~");
    expect(await textOf(q)).not.toContain("~old man~");
    expect(await textOf(q, { protect: "~old .{3}~" })).toMatch(/~old man~.*~horse~|~horse~.*~old man~/);
  });

  it.each([
    ["(", "/(/ to protect is not a regular expression"],
    ["x*", "/x*/ to protect matches the empty string"],
    ["(a+)+$", "/(a+)+$/ to protect takes too long"],
  ])("refuses %s by name", async (pattern, message) => {
    const { status, body } = await translate("The dog sleeps.", { protect: [pattern] });
    expect([status, body.error]).toEqual([400, expect.stringContaining(message)]);
  });

  it("does not start with a wrong one", async () => {
    const starting = serve({ models: [OWN_MODEL], port: 0, threads: 1, protect: ["x*"] });
    await expect(starting).rejects.toThrow(/^The pattern \/x\*\/ to protect matches the empty string/);
  });
});

describe("files", () => {
  async function upload(name: string, content: string | Buffer, changes = {}, init = {}) {
    const body = new FormData();
    for (const [field, value] of Object.entries({ ...EN_DE, ...changes })) body.set(field, value);
    body.set("file", new Blob([content]), name);
    const response = await fetch(`${server.url}/translate_file`, { method: "POST", body, ...init });
    return { status: response.status, ...(await response.json()) };
  }

  it("translates a file as it does its text, and gives it as an attachment to whoever has its address", async () => {
    const page = (text: string) => `<!-- ü${" ".repeat(9000)} -->\r\n<p>${text}</p>\r\n`;
    const source = "The dog sees the cat and the old man.";
    const { translatedFileUrl } = await upload("../Grüße (1).HTML", page(source), { source: "auto", target: "fr" });
    expect(translatedFileUrl).toMatch(new RegExp(`^${server.url}/download_file/[\\da-f-]{36}\\.Gr%C3%BC`));
    const response = await fetch(translatedFileUrl);
    expect(await response.text()).toBe(page(await textOf(source, { target: "fr" })));
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": `attachment; filename="Gr__e (1)_fr.HTML"; filename*=UTF-8''Gr%C3%BC%C3%9Fe%20%281%29_fr.HTML`,
    });
    expect((await fetch(translatedFileUrl.replace(/file\/./, "file/x"))).status).toBe(404);
    expect(await (await fetch(`${server.url}/metrics?api_key=sesame`)).text()).toContain('route="/download_file"');
  });

  it("knows the days of the week in the file's own language", async () => {
    const days = JSON.stringify({ a: "Montag", b: "Dienstag", c: "Mittwoch", d: "Donnerstag", e: "Freitag" });
    const { translatedFileUrl } = await upload("de.json", days, { source: "de", target: "fr" });
    const translated = await (await fetch(translatedFileUrl)).json();
    expect(Object.values(translated)).toEqual(["lundi", "mardi", "mercredi", "jeudi", "vendredi"]);
  });

  it("gives a file's warnings, and the address that a proxy names", async () => {
    const headers = { "x-forwarded-proto": "https", "x-forwarded-host": "example.org", "x-forwarded-prefix": "/mt/" };
    expect(await upload("a.txt", "123\n", {}, { headers })).toMatchObject({
      translatedFileUrl: expect.stringMatching(/^https:\/\/example\.org\/mt\/download_file\/[^/]+\.a_de\.txt$/),
      warnings: [{ kind: "unchanged" }],
    });
  });

  it.each([
    ["a.pdf", "%PDF-", {}, 400, "file format not supported"],
    ["a.txt", "", {}, 400, "empty file"],
    ["a.txt", "a".repeat(100_001), {}, 400, "limit of 100,000 bytes"],
    ["a.txt", "a".repeat(200_000), {}, 400, "limit of 100,000 bytes"],
    ["a.txt", "a", { source: "" }, 400, "missing source"],
    ["a.txt", "a", { source: "de", target: "en" }, 400, "not available"],
    ["a.txt", "a", { api_key: "" }, 400, "API key"],
    ["a.txt", "a", { api_key: "wrong" }, 403, "API key"],
    ["a.html", "<div>".repeat(300), {}, 400, "a.html"],
  ])("refuses file %#", async (name, content, changes, status, message) => {
    expect(await upload(name, content, changes)).toMatchObject({ status, error: expect.stringContaining(message) });
  });

  it("holds a place in the queue, until its client leaves", async () => {
    const leaving = new AbortController();
    const book = Array.from({ length: 3000 }, (_, i) => `The dog sees ${i} cats.\n`).join("");
    const left = upload("a.txt", book, {}, { signal: leaving.signal }).catch(({ name }) => name);
    const queueOf = (length: number) =>
      untilMetrics(server.url, new RegExp(`queue_length ${length}`), "?api_key=sesame");
    await queueOf(1);
    expect([(await upload("b.txt", "a")).status, (await translate("a")).status]).toEqual([429, 429]);
    leaving.abort();
    expect(await left).toBe("AbortError");
    await queueOf(0);
  });

  it("tells pages and clients of them", async () => {
    const get = async (path: string) => (await fetch(server.url + path)).json();
    expect(await get("/frontend/settings")).toMatchObject({
      ...{ filesTranslation: true, fileLimit: 100_000, batchLimit: 1000, bundledModel: false },
      supportedFilesFormat: expect.arrayContaining([".txt", ".html"]),
    });
    const { content } = (await get("/spec")).paths["/translate_file"].post.requestBody;
    expect(content["multipart/form-data"].schema).toMatchObject({ required: ["file", "source", "target"] });
  });
});

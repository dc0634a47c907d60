import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { build, createServer } from "vite";
import { beforeAll, expect, type TestContext, test, vi } from "vitest";
import { ISOLATION, STRICT_POLICY, serveSite } from "../../bench/browser/site.ts";
import { BUNDLE_FOLDER, gzippedBytes, isOnDemand } from "../../bench/browser/stage.ts";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { translateFile } from "../../src/formats/translate-file.ts";
import { exportModel } from "../../src/store/export.ts";
import { Translator } from "../../src/translate/translator.ts";
import { gzipped, MODEL_FILE, seededFiles, withFiles } from "../support/bergamot.ts";
import { inAnyEngine, suiteBrowser } from "../support/chromium.ts";
import { marianFolder } from "../support/marian.ts";
import { PAIRS, suiteFolder, trainSmall, weightsOf } from "../support/runs.ts";

const folder = suiteFolder();
const [model, other, marian, firefox] = ["model", "other", "marian", "firefox"].map((name) => join(folder, name));
const openBrowser = suiteBrowser();
const TEXTS = PAIRS.slice(0, 8).map(([source]) => source);
const OPTIONS = { maxLength: 12 };
const HTML_CALL = '"<br>", { format: "html" }';

/** One file for each parser, each with this sentence as its one string. */
function sampleFiles(sentence: string): [name: string, bytes: Uint8Array][] {
  const word = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
  const document = `<w:document ${word}><w:body><w:p><w:r><w:t>${sentence}</w:t></w:r></w:p></w:body></w:document>`;
  const texts = Object.entries({
    "en.srt": `1\n00:00:01,000 --> 00:00:05,000\n${sentence}\n`,
    "en.json": `{ "a": "{n, plural, other {${sentence}}}" }`,
    "en.yml": `a: ${sentence}\n`,
    "en.po": `msgid "${sentence}"\nmsgstr ""\n`,
    "strings.xml": `<resources><string name="a">${sentence}</string></resources>`,
    "en.html": `<p>${sentence}</p>`,
    "en.md": `# &copy; ${sentence}\n`,
    "en.mdx": `<Note of={1}>\n${sentence}\n</Note>\n`,
  }).map(([name, text]) => [name, strToU8(text)]);
  const members = { "[Content_Types].xml": strToU8("<Types/>"), "word/document.xml": strToU8(document) };
  return [...texts, ["en.docx", zipSync(members)]];
}

/** What Node gives, to the last bit of each score. */
const inNode: Record<string, unknown> = {};

beforeAll(async () => {
  await trainSmall(model, { norm: "post" });
  await exportModel({ model, out: other });
  await exportModel({ model, out: marian, format: "marian" });
  withFiles(firefox, gzipped(seededFiles({ type: "intgemm8" })));
  for (const path of [model, marian, firefox]) {
    const translator = await Translator.load(path, { device: "wasm", threads: 1, precision: "int8" });
    inNode[path] = inAnyEngine(await translator.translate(TEXTS, OPTIONS));
    await translator.dispose();
  }
}, 600_000);

/** A page under the strict policy, with the site's log of requests and the policy's reports of violations. */
async function openSite(context: TestContext, headers = {}) {
  const browser = await openBrowser(context);
  const folders = { dragoman: BUNDLE_FOLDER, model, marian, firefox };
  const policy = `${STRICT_POLICY["Content-Security-Policy"]}; report-uri /violation`;
  const site = await serveSite(folders, { "Content-Security-Policy": policy, ...headers });
  const page = await browser.newPage();
  context.onTestFinished(() => page.close().then(site.close));
  const requests: string[] = [];
  const answerWith = (answer: NonNullable<typeof site.intercept>) => {
    requests.length = 0;
    site.intercept = (request, response) => {
      requests.push(`${request.method} ${request.url}`);
      return answer(request, response);
    };
  };
  answerWith(() => false);
  await page.goto(site.url, { timeout: 0 });

  /** `more` is the source of further options, and `extra` that of the arguments of a further call. */
  const load = (url: string | object, more = "", extra = '""') =>
    page.evaluate(`(async () => {
      const { Translator } = await import("/dragoman/index.js");
      const [seen, stop] = [{ progress: [], notices: [] }, new AbortController()];
      try {
        const translator = await Translator.load(${JSON.stringify(url)}, {
          signal: stop.signal,
          onProgress: (progress) => seen.progress.push(progress),
          onNotice: (notice) => seen.notices.push(notice),
          ${more}
        });
        const translations = await translator.translate(${JSON.stringify(TEXTS)}, ${JSON.stringify(OPTIONS)});
        const { text: extra } = await translator.translate(${extra});
        await translator.dispose();
        return { ...seen, translations, extra, device: translator.device };
      } catch (error) {
        return { error: error.name + ": " + error.message };
      }
    })()`);
  const kept = () => page.evaluate(async () => (await (await caches.open("dragoman")).keys()).length);
  return { page, folders, requests, answerWith, load, kept };
}

test("the scripts and the WebAssembly take at most 200 kB gzipped", () => {
  expect(gzippedBytes(BUNDLE_FOLDER)).toBeLessThan(200_000);
});

test("an isolated page has threads, and gives Node's results for both formats of model", async (context) => {
  const { load, requests } = await openSite(context, ISOLATION);
  expect(await load("model", "threads: 3")).toMatchObject({
    ...{ device: "wasm (SIMD, int8, 3 threads)", translations: inNode[model], notices: [] },
  });
  expect(await load("/marian/", "threads: 1")).toMatchObject({ translations: inNode[marian] });
  expect(requests).not.toContain("POST /violation");
  expect(requests.filter((line) => isOnDemand(line.replace("GET /dragoman/", "")))).toEqual([]);
});

test("one of Firefox's models opens by its file's URL, or by the URL of each file, and is kept", async (context) => {
  const { load, requests, answerWith } = await openSite(context);
  const [url, expected] = [`/firefox/${MODEL_FILE}.gz`, { translations: inNode[firefox] }];
  expect(await load(url)).toMatchObject(expected);
  expect(requests).toContain("GET /dragoman/bergamot.js");
  expect(await load({ [MODEL_FILE]: `${url}?2`, "vocab.deen.spm": "/firefox/vocab.ende.spm.gz" })).toMatchObject(
    expected,
  );
  expect((await load("/firefox")).error).toMatch(/goes by the URL of its model\.\*\.bin file/);
  answerWith(({ url }, response) => url.startsWith("/firefox") && !!response.writeHead(503).end());
  expect(await load(url)).toMatchObject(expected);
  expect(requests).not.toContain("POST /violation");
});

test("sampling is fetched when it is first needed", async (context) => {
  const { load, requests } = await openSite(context);
  const { extra, translations } = await load(
    "/model",
    "",
    `${JSON.stringify(TEXTS[0])}, { sample: true, topK: 0, temperature: 9 }`,
  );
  expect(extra).toMatch(/\S/);
  expect(extra).not.toBe(translations[0].text);
  expect(requests).toContain("GET /dragoman/sampling.js");
});

test("a parser is fetched when it is first needed, and its refusals keep their class", async (context) => {
  const { load, requests, answerWith } = await openSite(context);
  expect(await load("/model", "", HTML_CALL)).toMatchObject({ extra: "<br>" });
  expect(requests.filter((line) => isOnDemand(line.replace("GET /dragoman/", ""))).sort()).toEqual([
    "GET /dragoman/html.js",
  ]);
  expect(requests).not.toContain("POST /violation");
  const tooLong = '"<b>".repeat(3_000_000), { format: "html" }';
  expect((await load("/model", "", tooLong)).error).toMatch(/^DragomanError: The text at index 0 /);
  answerWith(({ url }, response) => url.endsWith("html.js") && !!response.writeHead(404).end());
  expect((await load("/model", "", HTML_CALL)).error).toMatch(/^DragomanError: html\.js did not load/);
});

test("files of each kind come out as in Node, and only their own parsers are fetched", async (context) => {
  const { page, requests } = await openSite(context);
  const inNode = await Translator.load(model, { device: "wasm", threads: 1, precision: "int8" });
  context.onTestFinished(() => inNode.dispose());
  await page.evaluate(`(async () => {
    globalThis.translator = await (await import("/dragoman/index.js")).Translator.load("/model");
    Object.assign(globalThis, await import("/dragoman/files.js"));
  })()`);
  const fetchedBytes = () =>
    gzippedBytes(BUNDLE_FOLDER, (path) => isOnDemand(path) && requests.includes(`GET /dragoman/${path}`));
  for (const [name, bytes] of sampleFiles(TEXTS[0])) {
    const options = { ...OPTIONS, name, target: "de" };
    const expected = await translateFile(inNode, bytes, options);
    const found = await page.evaluate(
      ([file, options]) =>
        globalThis.translateFile(translator, Uint8Array.from(file), options).then((result) => [...result.bytes]),
      [[...bytes], options],
    );
    expect([name, expected.strings.length, found]).toEqual([name, 1, [...expected.bytes]]);
    if (name === "en.srt") {
      expect(requests.flatMap((line) => /parts\/(?!chunk)(\w+)-/.exec(line)?.[1] ?? [])).toEqual(["subtitles"]);
      expect(fetchedBytes()).toBeLessThan(gzippedBytes(BUNDLE_FOLDER, isOnDemand) / 8);
    }
  }
  expect(requests).not.toContain("POST /violation");
});

test("a model is kept, serves offline, and is fetched again when it changes", async (context) => {
  const { load, folders, requests, answerWith, kept } = await openSite(context);
  const first = await load("/model", "threads: 2");
  expect(first).toMatchObject({ device: "wasm (SIMD, int8, 1 thread)", translations: inNode[model] });
  expect(first.notices).toEqual([expect.stringContaining("Cross-Origin-Embedder-Policy")]);
  expect(first.progress.at(-1)).toEqual({ done: weightsOf(model).length, total: weightsOf(model).length });

  answerWith(() => false);
  expect(await load("/model")).toMatchObject({ translations: inNode[model], notices: [] });
  expect(requests.filter((line) => line.startsWith("GET /model"))).toEqual([]);

  answerWith(({ url }, response) => url.startsWith("/model") && Boolean(response.destroy()));
  const offline = { translations: inNode[model], notices: [expect.stringContaining("out of reach")] };
  expect(await load("/model")).toMatchObject(offline);
  answerWith(({ url }) => url.startsWith("/model")); // and never answers
  expect(await load("/model")).toMatchObject(offline);

  folders.model = other;
  answerWith(({ url }, response) => url.endsWith(".safetensors") && Boolean(response.writeHead(503).end()));
  expect(await load("/model")).toMatchObject(offline);
  expect(requests).toContain("GET /model/config.json");

  answerWith(() => false);
  expect((await load("/model")).progress.at(-1).total).toBe(weightsOf(other).length);
  expect(requests).toContain("GET /model/model.safetensors");
  expect(await kept()).toBe(1);
});

test("a download that is cancelled, cut off or damaged is not kept", async (context) => {
  const { load, answerWith, kept } = await openSite(context);
  const weights = weightsOf(model);
  const sendHalf = (length: number, then: (response) => void) =>
    answerWith(({ url }, response) => {
      if (!url.endsWith(".safetensors")) return false;
      response.writeHead(200, { "Content-Length": length });
      response.write(weights.subarray(0, weights.length >> 1), () => then(response));
      return true;
    });
  const dropped = new Promise((resolve) => sendHalf(weights.length, (response) => response.on("close", resolve)));
  expect((await load("/model", "onProgress: () => stop.abort()")).error).toMatch(/^AbortError/);
  await dropped;
  sendHalf(weights.length, (response) => response.socket.end());
  expect((await load("/model")).error).toMatch(/^DragomanError: .*model\.safetensors.* Check the connection/);
  sendHalf(weights.length >> 1, (response) => response.end());
  expect((await load("/model")).error).toMatch(/^DragomanError: .*model\.safetensors is damaged/);
  expect(await kept()).toBe(0);
});

test("each mistake in setting a site up gets its remedy", async (context) => {
  const { load, requests, answerWith } = await openSite(context);
  const lose = (file: string) =>
    answerWith(({ url }, response) => url.endsWith(file) && !!response.writeHead(404).end());
  expect((await load("")).error).toMatch(/No model was named.*bundledModel/);
  expect((await load("/absent")).error).toMatch(/no model at .*\/absent\/: .*answered 404/);
  expect((await load("/model", "threads: 0")).error).toMatch(/"threads" must be a whole number/);
  expect((await load("/model", 'device: "cuda"')).error).toMatch(/"device" must be "auto" or "wasm"/);
  expect((await load("/model", "thread: 2")).error).toMatch(/unknown key "thread". Did you mean "threads"/);
  expect(requests.filter((line) => line.includes(" /model"))).toEqual([]);
  answerWith(({ url }, response) => url.startsWith("/model") && !!response.end("<!DOCTYPE html><title>App</title>"));
  expect((await load("/model")).error).toMatch(/no model at .* a web page.*public\//);
  lose("kernels.wasm");
  expect((await load("/model")).error).toMatch(/kernels\.wasm did not load: the server answered 404/);
  lose("worker.js");
  expect((await load("/model")).error).toMatch(/worker did not start/);
});

test.for(["build", "dev"])("it runs in a Vite project with no configuration: %s", async (mode, context) => {
  const browser = await openBrowser(context);
  const root = join(folder, mode);
  const installed = join(root, "node_modules", "dragoman");
  mkdirSync(installed, { recursive: true });
  cpSync(join(PACKAGE_FOLDER, "package.json"), join(installed, "package.json"));
  cpSync(BUNDLE_FOLDER, join(installed, "dist", "bundle"), { recursive: true });
  cpSync(model, join(installed, "models", "en-de"), { recursive: true });
  const torch = join(root, "public", "torch");
  cpSync(marianFolder("zip"), torch, { recursive: true });
  writeFileSync(join(root, "package.json"), '{ "type": "module" }');
  writeFileSync(join(root, "index.html"), '<!doctype html><script type="module" src="/main.js"></script>');
  writeFileSync(
    join(root, "main.js"),
    `import { DragomanError, Translator } from "dragoman";
    import { Translator as Same } from "dragoman/browser";
    import { bundledModel } from "dragoman/browser/bundled";
    import { translateFile } from "dragoman/browser/files";
    globalThis.result = Translator.load(bundledModel, { threads: 2 }).then(async (translator) => [
      Translator === Same,
      translator.device,
      await translator.translate(${JSON.stringify(TEXTS)}, ${JSON.stringify(OPTIONS)}),
      (await translator.translate(${HTML_CALL})).text,
      await translateFile(translator, new TextEncoder().encode("a: [1"), { name: "en.yml" }).catch(
        (error) => error instanceof DragomanError && error.message,
      ),
      await Translator.load("/torch/", { threads: 1 }).then(({ device }) => device),
    ]);`,
  );

  const headers = { ...STRICT_POLICY, ...ISOLATION };
  const config = { root, configFile: false, logLevel: "error", server: { headers, port: 0 } } as const;
  // Vite picks a package's files by this, and Vitest has set it to "test".
  vi.stubEnv("NODE_ENV", mode === "dev" ? "development" : "production");
  let url: string;
  if (mode === "dev") {
    const server = await (await createServer(config)).listen();
    context.onTestFinished(() => server.close());
    url = server.resolvedUrls.local[0];
  } else {
    await build(config);
    const site = await serveSite({ assets: join(root, "dist", "assets"), torch }, headers);
    const html = readFileSync(join(root, "dist", "index.html"));
    site.intercept = ({ url }, response) => url === "/" && !!response.setHeader("Content-Type", "text/html").end(html);
    context.onTestFinished(site.close);
    url = site.url;
  }
  const page = await browser.newPage();
  context.onTestFinished(() => page.close());
  await page.goto(url, { timeout: 0 });
  expect(await page.evaluate("result")).toEqual([
    true,
    "wasm (SIMD, int8, 2 threads)",
    inNode[model],
    "<br>",
    expect.stringMatching(/^en\.yml, line 1, column/),
    "wasm (SIMD, int8, 1 thread)",
  ]);
});

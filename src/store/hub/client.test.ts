import { writeFileSync } from "node:fs";
import { request as forward } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { startServer, TOKEN } from "../../../test/support/hub.ts";
import { expectWhole, NAME, publish } from "../../../test/support/published.ts";
import { refusal } from "../../../test/support/runs.ts";
import { openModel } from "../open.ts";

vi.mock("node:timers/promises", async (original) => ({ setTimeout: vi.fn((await original()).setTimeout) }));
beforeEach(() => {
  vi.mocked(sleep).mockReset().mockResolvedValue(undefined);
});
const waits = () => vi.mocked(sleep).mock.calls.map(([milliseconds]) => milliseconds / 1000);

it("tells a missing model from a Hub that does not answer", async () => {
  const hub = await publish();
  for (const token of [undefined, TOKEN]) {
    vi.stubEnv("HF_TOKEN", token);
    expect(await refusal(openModel("someone/opus"))).toMatch(/no folder someone\/opus here, and no such model/);
  }
  expect(waits()).toEqual([]);
  hub.stop();
  expect(await refusal(openModel(NAME))).toMatch(/could not be asked for someone\/opus-mt \(.*ECONNREFUSED/);
  expect(waits()).toEqual([1, 2]);
});

describe("too many requests", () => {
  async function limiting(headers, { times = 1, path = "/api" } = {}) {
    const hub = await publish();
    hub.intercept = ({ url }, response) => url.includes(path) && times-- > 0 && response.writeHead(429, headers).end();
    return hub;
  }

  it.each([
    [{ "retry-after": "42" }, 42, "/api"],
    [{ "retry-after": "42" }, 42, "/resolve"],
    [{ "retry-after": "Wed, 21 Oct 2015 07:28:42 GMT", date: "Wed, 21 Oct 2015 07:28:00 GMT" }, 42, "/api"],
    [{ ratelimit: '"api";r=0;t=42' }, 42, "/api"],
    [{ "retry-after": "soon" }, 1, "/api"],
  ])("waits as %j asks, and says so", async (headers, seconds, path) => {
    await limiting(headers, { path });
    expect((await expectWhole()).join()).toContain(`too many requests). Trying again in ${seconds} s.`);
    expect(waits()).toEqual([seconds]);
  });

  it.each([
    ["3600", [], "in 1 h 0 min"],
    ["9", [9, 9], "in 9 s"],
  ])("does not wait for ever on Retry-After: %s", async (asked, expected, when) => {
    await limiting({ "retry-after": asked }, { times: Infinity });
    expect(await refusal(openModel(NAME))).toContain(`too many requests). Try again ${when}.`);
    expect(waits()).toEqual(expected);
  });

  it("can be aborted while it waits", async () => {
    await limiting({ "retry-after": "300" });
    vi.mocked(sleep).mockReset();
    const controller = new AbortController();
    const onNotice = () => setImmediate(() => controller.abort("enough"));
    await expect(openModel(NAME, { signal: controller.signal, onNotice })).rejects.toBe("enough");
  });
});

describe("tokens", () => {
  it("says that a model is gated, and opens it with a token from a login", async () => {
    const hub = await publish({ gated: true });
    expect(await refusal(openModel(NAME))).toMatch(/is a gated model.*set HF_TOKEN/);
    writeFileSync(join(hub.home, "token"), `${TOKEN}\n`);
    await expectWhole();
  });

  it("says that the token's account has no access to a gated model", async () => {
    const hub = await publish({ gated: true });
    vi.stubEnv("HF_TOKEN", TOKEN);
    hub.send = (_, __, response) => response.writeHead(403).end();
    expect(await refusal(openModel(NAME))).toMatch(/is a gated model.*check that HF_TOKEN/);
  });

  it.each(["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"])("takes a mirror's token from %s before a login's", async (name) => {
    const hub = await publish({ gated: true });
    writeFileSync(join(hub.home, "token"), TOKEN);
    hub.token = "eyJ2.ZXIi/Oi+Iy==";
    vi.stubEnv(name, hub.token);
    await expectWhole();
  });

  it("names a wrong token's place but not the token, and can be told to send none", async () => {
    const hub = await publish();
    writeFileSync(join(hub.home, "token"), "hf_expired");
    const message = await refusal(openModel(NAME));
    expect(message).toContain(`the token in ${join(hub.home, "token")}: it is wrong or has expired`);
    expect(message).not.toContain("hf_expired");
    vi.stubEnv("HF_TOKEN", "two\nlines");
    expect(await refusal(openModel(NAME))).toMatch(/token in HF_TOKEN has a space or a character/);
    vi.stubEnv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
    await expectWhole();
  });

  it("sends the token to no other host, by a redirect or a list's next page", async () => {
    const [hub, seen, sent] = [await publish({ gated: true }), [], {}];
    const store = await startServer(({ url, headers }, response) => {
      seen.push([url, headers.authorization]);
      response.end(sent[url] ?? "[]");
    });
    hub.intercept = (_, response) => void response.setHeader("link", `<${store.url}/page-2>; rel="next"`);
    hub.send = (file, bytes, response) => {
      sent[`/${file}`] = bytes;
      response.writeHead(302, { location: `${store.url}/${file}` }).end();
    };
    vi.stubEnv("HF_TOKEN", TOKEN);
    await expectWhole();
    expect(seen).toEqual(["page-2", ...hub.downloads].map((file) => [`/${file}`, undefined]));
  });
});

describe("proxies", () => {
  /** It passes plain HTTP on to the stand-in alone, and refuses every tunnel. */
  async function startProxy(hub) {
    const seen = [];
    const { server, url } = await startServer(({ url, headers }, response) => {
      seen.push(headers["proxy-authorization"]);
      const { pathname, search } = new URL(url);
      const passOn = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      forward(hub.url + pathname + search, passOn).end();
    });
    server.on("connect", ({ url }, socket) => {
      seen.push(url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    return { seen, host: new URL(url).host };
  }

  it.each([
    ["HTTP_PROXY", "http://me:secret@", `Basic ${btoa("me:secret")}`],
    ["http_proxy", "", undefined],
  ])("sends every request through %s", async (variable, start, authorization) => {
    const hub = await publish();
    const proxy = await startProxy(hub);
    vi.stubEnv(variable, start + proxy.host);
    await expectWhole();
    expect(proxy.seen).toEqual(Array(hub.requests).fill(authorization));
  });

  it.each(["HTTPS_PROXY", "https_proxy"])("asks %s for a tunnel, and says that it refused", async (variable) => {
    const hub = await publish();
    const proxy = await startProxy(hub);
    vi.stubEnv("HF_ENDPOINT", hub.url.replace("http", "https"));
    vi.stubEnv(variable, `http://${proxy.host}`);
    expect(await refusal(openModel(NAME))).toMatch(/could not be asked.*Proxy response \(403\)/);
    expect(proxy.seen[0]).toBe(new URL(hub.url).host);
  });

  it.each(["NO_PROXY", "no_proxy"])("goes straight to a host in %s", async (variable) => {
    const proxy = await startProxy(await publish());
    vi.stubEnv("HTTP_PROXY", proxy.host);
    vi.stubEnv(variable, "example.org, 127.0.0.1");
    await expectWhole();
    expect(proxy.seen).toEqual([]);
  });

  it.each(["HTTPS_PROXY", "HF_ENDPOINT"])("refuses a wrong %s without showing its password", async (variable) => {
    await publish();
    vi.stubEnv(variable, "http://me:secret@127.0.0.1:port");
    const message = await refusal(openModel(NAME));
    expect(message).toContain(`${variable} must be`);
    expect(message).not.toContain("secret");
  });
});

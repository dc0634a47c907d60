/** HTTP, through the proxy that the environment names. Node's own `fetch` takes no notice of one. */
import { EnvHttpProxyAgent, fetch, type Response } from "undici";
import { DragomanError, messageOf } from "../../base/errors.ts";
import { firstSet, silenceSeconds } from "./environment.ts";
import { Setback } from "./failures.ts";

export type { Response };

/** Text from a server, fit for one line of a message. */
export const inOneLine = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .slice(0, 200);

/** fetch keeps the reason some levels down. */
export function setbackFrom(error: unknown): Setback {
  if (error instanceof Error && error.cause instanceof Error) return setbackFrom(error.cause);
  if (error instanceof AggregateError) return setbackFrom(error.errors[0]);
  return new Setback(inOneLine(messageOf(error)) || "no answer");
}

/** As for curl, the name in small letters comes first, and an address needs no scheme. */
function proxyIn(name: string): string {
  const variable = firstSet(name, name.toUpperCase());
  if (!variable) return "";
  const given = (process.env[variable] ?? "").trim();
  const url = given.includes("://") ? given : `http://${given}`;
  if (/^https?:/i.test(url) && URL.canParse(url)) return url;
  // The value is not quoted, since it may hold a password.
  throw new DragomanError(`${variable} must be an HTTP proxy's address, such as http://proxy.example.org:3128.`);
}

/** Gives a GET that follows redirects. As any fetch does, it drops `Authorization` on the way to another origin. */
export function connect(signal?: AbortSignal): (url: string, headers: Record<string, string>) => Promise<Response> {
  const milliseconds = Math.ceil(1000 * silenceSeconds());
  const dispatcher = new EnvHttpProxyAgent({
    httpProxy: proxyIn("http_proxy"),
    httpsProxy: proxyIn("https_proxy"),
    noProxy: process.env.no_proxy || process.env.NO_PROXY || "",
    proxyTunnel: false, // for plain HTTP, to which most proxies refuse a tunnel
    headersTimeout: milliseconds,
    bodyTimeout: milliseconds,
  });
  return (url, headers) =>
    fetch(url, { headers, dispatcher, signal }).catch((error: unknown) => {
      throw setbackFrom(error);
    });
}

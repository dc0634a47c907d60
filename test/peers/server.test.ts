// LibreTranslate's own clients, unchanged, against a local server.
import { Translate } from "translate";
import { expect, it } from "vitest";
import { askPeer } from "../support/peers.ts";
import { post, startServe } from "../support/server.ts";

const KEY = "a key+&=";
const TEXT = "The dog sees the cat & the café.\nThe old man sleeps in the house.";

async function started() {
  const { url } = await startServe(KEY);
  const { body } = await post(`${url}/translate`, { q: TEXT, source: "en", target: "de", api_key: KEY });
  expect(body.translatedText).toMatch(/^(?!The dog).+\n.+$/);
  return { url, expected: body.translatedText };
}

it("serves libretranslatepy", async (context) => {
  const { url, expected } = await started();
  expect(askPeer(context, "server_peer.py", { url, key: KEY, text: TEXT })).toMatchObject({
    ...{ translated: expected, automatic: expected, refused: 403, tooLong: 400 },
    detected: [{ language: "en" }],
    languages: [{ code: "en", name: "English", targets: ["en", "de"] }, { code: "de" }],
  });
});

it("serves the npm package translate", async () => {
  const { url, expected } = await started();
  const client = (key: string) => Translate({ engine: "libre", url: `${url}/translate`, key });
  await expect(client("wrong")(TEXT, { from: "en", to: "de" })).rejects.toThrow("Invalid API key");
  expect(await client(KEY)(TEXT, { from: "English", to: "German" })).toBe(expected);
});

import { expect, it } from "vitest";
import { post } from "../../test/support/server.ts";
import { publishedFolder } from "../../test/support/tiny-families.ts";
import { serve } from "./serve.ts";

it("serves every direction of a multilingual model, and shows none of its tags", async () => {
  await using server = await serve({ models: [await publishedFolder("nllb")], port: 0, threads: 1 });
  const languages = await (await fetch(`${server.url}/languages`)).json();
  expect(languages.length).toBeGreaterThan(2);
  for (const { targets } of languages) expect(targets).toHaveLength(languages.length);
  const { body } = await post(`${server.url}/translate`, { q: "the", source: "FR", target: "deu", attention: true });
  expect(body.attention[0].source.at(-1)).toBe("</s>");
  expect(JSON.stringify([body.translatedText, body.attention[0].source, body.attention[0].target])).not.toMatch(
    /_Latn/,
  );
});

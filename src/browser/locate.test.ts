import { expect, it, vi } from "vitest";
import { locate, urlOf } from "./locate.ts";

vi.stubGlobal("document", { baseURI: "https://example.org/app/page.html" });

it.each([
  ["models/en-de", "https://example.org/app/models/en-de/config.json"],
  ["/en-de//#top", "https://example.org/en-de/config.json"],
  [new URL("https://example.com/en de?v=2/3"), "https://example.com/en%20de/config.json?v=2/3"],
  [{ "config.json": "config-1f.json" }, "https://example.org/app/config-1f.json"],
])("finds the config of %s", (model, url) => {
  expect(urlOf(locate(model), "config.json")).toBe(url);
});

it("refuses what cannot be a model", () => {
  expect(() => locate("https://")).toThrow("https:// is not a URL");
  expect(() => locate({ "model.safetensors": "weights" })).toThrow('lack "config.json"');
});

import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { afterEach, expect, it, vi } from "vitest";
import { publishedFolder } from "../../test/support/tiny-families.ts";
import { openModel } from "./open-model.ts";

afterEach(() => void vi.unstubAllGlobals());

it("gives a published model's matrices in int8 when that is wanted, so that none is ever whole in float32", async () => {
  const folder = await publishedFolder("t5");
  vi.stubGlobal("fetch", async (url) => {
    const path = join(folder, basename(String(url)));
    return existsSync(path) ? new Response(readFileSync(path)) : new Response(null, { status: 404 });
  });
  const given = new Map();
  const model = await openModel("https://example.org/model/", {});
  await model.readWeights(({ name }, numbers) => given.set(name, numbers), "int8");
  expect(given.get("embedding").values).toBeInstanceOf(Int8Array);
});

import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { OWN_MODEL } from "../../test/support/marian.ts";
import { refusal } from "../../test/support/runs.ts";
import { exportModel } from "./export.ts";
import { openModel } from "./open.ts";

it("opens the bundled model when none is named, and says what it is", async () => {
  const [PACKAGE_FOLDER, notices] = [scratchFolder(), []];
  vi.resetModules();
  vi.doMock("../backends/sources.ts", () => ({ PACKAGE_FOLDER }));
  const installed = await import("./open.ts");
  await expect(installed.openModel(undefined)).rejects.toThrow(/bundled one is missing/);
  await exportModel({ model: OWN_MODEL, out: join(PACKAGE_FOLDER, "models", "en-de") });
  const { precision } = await installed.openModel(undefined, { onNotice: (line) => notices.push(line) });
  expect(precision).toBe("int8");
  expect(notices).toEqual([expect.stringMatching(/bundled.*English to German.*rough draft.*--model/)]);
});

it.each([
  ["", /has no name/],
  [join(OWN_MODEL, "config.json"), /is a file/],
  [join(OWN_MODEL, "checkpoints"), /has no config\.json/],
])("refuses %j as a model", async (name, message) => {
  expect(await refusal(openModel(name))).toMatch(message);
});

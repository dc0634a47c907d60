import { publint } from "publint";
import { expect, test } from "vitest";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { packed } from "./installing.ts";
import { checkInstall } from "./suite.ts";

checkInstall(packed);

test("publint finds no fault", async () => {
  expect((await publint({ pkgDir: PACKAGE_FOLDER, level: "warning", pack: "npm" })).messages).toEqual([]);
});

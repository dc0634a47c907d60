import { publint } from "publint";
import { expect, test } from "vitest";
import { ownTarget } from "../../src/backends/cpu/build-settings.ts";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { execute, expectAgreement, packed } from "./installing.ts";
import { checkInstall } from "./suite.ts";

const project = checkInstall(packed, [{ hasCompiler: false, device: "cpu" }]);

test("the prebuilt kernels agree with the reference", async () => {
  const { stdout } = await execute(process.execPath, ["case-table.js"], { cwd: project });
  expectAgreement(stdout, ownTarget());
});

test("the bundled part of the hub's client needs no other package", async () => {
  await execute(process.execPath, ["node_modules/dragoman/dist/node/hub-library.js"], { cwd: project });
});

test("publint finds no fault", async () => {
  expect((await publint({ pkgDir: PACKAGE_FOLDER, level: "warning", pack: "npm" })).messages).toEqual([]);
});

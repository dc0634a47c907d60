/** Makes the tarball for all these tests with a plain `npm pack`, unless DRAGOMAN_TARBALL names one. */
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import { VERSION } from "../../src/base/version.ts";

export function setup(): void {
  if (process.env.DRAGOMAN_TARBALL) return;
  const folder = join(PACKAGE_FOLDER, "build");
  mkdirSync(folder, { recursive: true });
  execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], { cwd: PACKAGE_FOLDER, stdio: "inherit" });
  process.env.DRAGOMAN_TARBALL = join(folder, `dragoman-${VERSION}.tgz`);
}

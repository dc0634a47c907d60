/** Starting a process and loading the sources takes longer than most files' tests, so files share one where they can. */
import { readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";

/** Mocks, spies and stubs, and all that reads or changes the process. */
const NEEDS_OWN_PROCESS = /\bvi\.(?!fn\b|waitUntil\b)|\bprocess[.,]|\bglobalThis\b/;

/** The test files under these folders that must not share a process with others. */
export const filesApart = (folders: readonly string[]): string[] =>
  folders
    .flatMap((folder) =>
      readdirSync(join(PACKAGE_FOLDER, folder), { recursive: true, encoding: "utf8" }).map((name) =>
        [folder, ...name.split(sep)].join("/"),
      ),
    )
    .filter((path) => path.endsWith(".test.ts"))
    .filter((path) => NEEDS_OWN_PROCESS.test(readFileSync(join(PACKAGE_FOLDER, path), "utf8")));

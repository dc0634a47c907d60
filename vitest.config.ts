import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { filesApart } from "./test/support/sharing.ts";
import { SlowestFirst } from "./test/support/slowest-first.ts";

const builtThreads = fileURLToPath(new URL("test/support/built-threads.ts", import.meta.url));
const alias = [{ find: /^.*\/base\/threads\.ts$/, replacement: builtThreads }];

const UNIT_FOLDERS = ["src", "demo", "test"];
const NOT_UNIT = "test/{peers,package,platforms}/**";
const apart = filesApart(UNIT_FOLDERS);
const unit = { alias, testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // By default one core is left idle, which on two cores doubles the time.
    maxWorkers: "100%",
    globalSetup: "test/support/build-first.ts",
    sequence: { sequencer: SlowestFirst },
    projects: [
      // These two need Node alone.
      {
        test: {
          ...unit,
          name: "unit",
          include: [`{${UNIT_FOLDERS}}/**/*.test.ts`],
          exclude: [NOT_UNIT, ...apart],
          isolate: false,
          setupFiles: "test/support/after-each-file.ts",
        },
      },
      { test: { ...unit, name: "unit-apart", include: apart, exclude: [NOT_UNIT] } },
      // Needs the Python peers and ../shared; a test says so when it is skipped for want of them.
      {
        test: {
          name: "peers",
          alias,
          include: ["test/peers/**/*.test.ts"],
          testTimeout: 600_000,
          hookTimeout: 600_000,
          // By default a page has one second to show something, which a busy machine can miss.
          expect: { poll: { timeout: 300_000 } },
        },
      },
      // Needs npm's registry, git and a compiler.
      { test: { name: "package", include: ["test/package/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 } },
      // Too slow for CI: other systems under emulation, other package managers, Next.js and the Dockerfile.
      {
        test: {
          name: "platforms",
          include: ["test/platforms/*.test.ts"],
          globalSetup: "test/platforms/pack.ts",
          testTimeout: 1_800_000,
          hookTimeout: 1_800_000,
        },
      },
    ],
  },
});

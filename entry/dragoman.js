#!/usr/bin/env node
// The command. It is plain JavaScript, so that it runs even in a package that was never built.
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";

const main = new URL("../dist/cli/main.js", import.meta.url);

if (existsSync(main)) {
  await import(main.href);
} else {
  const folder = fileURLToPath(new URL("..", import.meta.url));
  console.error(`error: Dragoman has not been built: ${folder} has no dist folder.
An install from a git URL is built by its prepare script, and that was not run. Do one of these:
  Install the tarball, which needs no build. \`npm install && npm pack\` in a clone makes it.
  Let the build run: docs/installing.md in the repository has the setting for npm, pnpm and Bun.
  In a clone, run \`npm install\`.`);
  process.exitCode = 1;
}

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { PACKAGE_FOLDER } from "../../src/backends/sources.ts";
import {
  type Engine,
  type EngineFiles,
  type EngineNames,
  engineFiles,
  startEngine,
  withFreeSettings,
} from "./engine.ts";

export const ENGINE_FOLDER = join(PACKAGE_FOLDER, "node_modules", "@browsermt", "bergamot-translator", "worker");
export const ENGINE_SCRIPT = "translator-worker.js";

export const engineScript = (): string => withFreeSettings(readFileSync(join(ENGINE_FOLDER, ENGINE_SCRIPT), "utf8"));

/** The files of an unpacked model in Mozilla's format. */
export function namesIn(folder: string): EngineNames {
  const named = (pattern: RegExp): string[] =>
    readdirSync(folder)
      .filter((name) => pattern.test(name))
      .sort();
  return { model: named(/^model.*\.bin$/)[0], shortlist: named(/^lex.*\.bin$/)[0], vocabs: named(/\.spm$/) };
}

export const filesIn = (folder: string): Promise<EngineFiles> =>
  engineFiles(namesIn(folder), async (name) => new Uint8Array(readFileSync(join(folder, name))).buffer);

export function engineInNode(): Promise<Engine> {
  // The script is CommonJS in a package of ES modules, so Node would not run it as a file.
  const place = `const [__dirname, __filename] = ${JSON.stringify([ENGINE_FOLDER, join(ENGINE_FOLDER, ENGINE_SCRIPT)])};`;
  const worker = new Worker(`(() => { ${place}\n${engineScript()}\n})()`, { eval: true, execArgv: [] });
  const thread = {
    async ask(message: object) {
      worker.postMessage(message);
      return (await once(worker, "message"))[0];
    },
    stop: () => void worker.terminate(),
  };
  return startEngine(thread);
}

import { createRequire } from "node:module";
import { extname } from "node:path";
import { pathToFileURL } from "node:url";
import { Worker, type WorkerOptions } from "node:worker_threads";

/** Starts the module `name` that lies beside the module at `besideUrl`, built or as source. A name may have its own ending. */
export function startWorker(name: string, besideUrl: string, given: WorkerOptions = {}): Worker {
  const file = new URL(extname(name) ? name : name + extname(besideUrl).replace(".cjs", ".js"), besideUrl);
  // The program's own flags, such as --input-type, may not suit a worker.
  const options = { ...given, execArgv: [] };
  if (!file.pathname.endsWith(".ts")) return new Worker(file, options);
  // No loader of TypeScript carries over to a worker.
  const tsx = new URL("./index.mjs", pathToFileURL(createRequire(import.meta.url).resolve("tsx/esm/api")));
  const start = `import(${JSON.stringify(tsx)}).then((tsx) => (tsx.register(), import(${JSON.stringify(file)})))`;
  return new Worker(start, { ...options, eval: true });
}

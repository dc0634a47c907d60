import type { ServeOptions } from "./options.ts";
import type { Server } from "./start.ts";

export type { ServeOptions, Server };

/** Loads models and serves them in LibreTranslate's protocol, until the server is closed. */
export async function serve(options: ServeOptions = {}): Promise<Server> {
  // Only a program that serves pays for loading the server.
  const { startServer } = await import("./start.ts");
  return startServer(options);
}

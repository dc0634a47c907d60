import { once } from "node:events";
import { createServer, type RequestListener, type ServerOptions, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { codeOf, DragomanError, messageOf } from "../base/errors.ts";

const TIMEOUTS: ServerOptions = {
  // For sending a request. Its translation may take any time, so TCP's probes find a client that has vanished.
  ...{ headersTimeout: 10_000, requestTimeout: 30_000, connectionsCheckingInterval: 2000 },
  ...{ keepAlive: true, keepAliveInitialDelay: 15_000 },
  // Longer than proxies keep an idle connection, so that they never send on one that is closing.
  keepAliveTimeout: 65_000,
};
/** For a client that stops reading its reply. */
const READ_MILLISECONDS = 30_000;
/** For the requests in flight at a shutdown. Kubernetes kills after 30 s. */
const GRACE_MILLISECONDS = 25_000;

export interface Listener {
  readonly address: AddressInfo;
  /** Takes no more connections, and lets the requests in flight end. */
  close(): Promise<void>;
}

type Answer = (...exchange: Parameters<RequestListener>) => Promise<void>;

function closeAfter(response: ServerResponse): void {
  if (!response.headersSent) response.setHeader("Connection", "close");
}

export async function listen(answer: Answer, host: string, port: number): Promise<Listener> {
  /** The latest reply that each connection waits for. */
  const awaited = new Map<Socket, ServerResponse>();
  const closeIfQuiet = (): void => {
    if (!server.listening && awaited.size === 0) server.closeAllConnections();
  };
  const forget = (socket: Socket): void => {
    awaited.delete(socket);
    closeIfQuiet();
  };
  const server = createServer(TIMEOUTS, async (request, response) => {
    const { socket } = request;
    awaited.set(socket, response);
    if (!server.listening) closeAfter(response);
    response.on("finish", () => awaited.get(socket) === response && forget(socket));
    await answer(request, response);
    if (!response.writableFinished) response.setTimeout(READ_MILLISECONDS);
  });
  server.on("connection", (socket) => socket.on("close", () => forget(socket)));
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw new DragomanError(`Cannot listen on ${host}, port ${port}: ${faultOf(error)}`);
  });
  return {
    address: server.address() as AddressInfo,
    async close() {
      const closed = once(server.close(), "close");
      for (const response of awaited.values()) closeAfter(response);
      closeIfQuiet();
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MILLISECONDS);
      await closed;
      clearTimeout(deadline);
    },
  };
}

function faultOf(error: unknown): string {
  const code = codeOf(error);
  if (code === "EADDRINUSE") return "another program has that port. Stop it, or choose another port.";
  if (code === "EACCES") return "that port is not allowed. Choose one above 1023.";
  return `${messageOf(error)}. The host must be an address of this machine, such as 127.0.0.1, or 0.0.0.0 for all.`;
}

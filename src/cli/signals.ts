import { constants } from "node:os";

/** SIGBREAK is Ctrl-Break on Windows, where SIGHUP means that the console was closed. */
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"] as const;
/** One Ctrl-C can arrive twice, from the terminal and from npm. */
const ECHO_MILLISECONDS = 1000;

/** The first signal asks the run to save and stop. A later one ends the process as usual. */
export function abortOnSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (name: NodeJS.Signals): void => {
    const stopListening = (): void => {
      for (const each of STOP_SIGNALS) process.off(each, stop);
    };
    setTimeout(stopListening, ECHO_MILLISECONDS).unref();
    process.exitCode = 128 + constants.signals[name];
    controller.abort();
  };
  for (const name of STOP_SIGNALS) process.on(name, stop);
  return controller.signal;
}

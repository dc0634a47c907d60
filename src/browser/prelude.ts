/** What must hold before the worker's other modules run. */
import * as z from "zod/mini";

// zod would try `new Function`, and a content security policy reports even a try that is caught.
z.config({ jitless: true });

// Long work gives way through setImmediate where there is one. A browser delays a timer by 4 ms, but not a message.
const { port1, port2 } = new MessageChannel();
const waiting: (() => void)[] = [];
port1.onmessage = () => waiting.shift()?.();
Reflect.set(globalThis, "setImmediate", (resume: () => void) => {
  waiting.push(resume);
  port2.postMessage(undefined);
});

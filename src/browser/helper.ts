/** The entry point of each further thread of the WebAssembly kernels, in a browser. */
import { serveTeam } from "../backends/cpu/wasm-team.ts";

addEventListener("message", ({ data }) => serveTeam(data, () => postMessage("started")));

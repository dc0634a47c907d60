/** The benchmark's half that runs in Chromium. */
import type { Translator } from "../../src/browser/index.ts";
import { type EngineNames, engineFiles, type Reply, startEngine } from "./engine.ts";
import { type Course, type Race, race } from "./race.ts";

const LIBRARY = "/dragoman/index.js";

export async function raceInPage(
  names: EngineNames,
  script: string,
  course: Course,
): Promise<Race & { device: string }> {
  const library: { Translator: typeof Translator } = await import(LIBRARY);
  const translator = await library.Translator.load(`/model/${names.model}`, { threads: 1 });
  const worker = new Worker(script);
  const engine = await startEngine({
    ask: (message) =>
      new Promise<Reply>((resolve) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.postMessage(message);
      }),
    stop: () => worker.terminate(),
  });
  const files = await engineFiles(names, async (name) => (await fetch(`/model/${name}`)).arrayBuffer());
  const ours = async (lines: readonly string[]): Promise<string[]> =>
    (await translator.translate(lines)).map(({ text }) => text);
  return { ...(await race(ours, engine, files, course)), device: translator.device };
}

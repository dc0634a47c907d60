/** The benchmark's half that runs in Chromium. */
import type { Translator } from "../../src/browser/index.ts";
import { type EngineNames, engineFiles, type Reply, startEngine } from "./engine.ts";
import { type Course, type Race, race, wallClock } from "./race.ts";

const LIBRARY = "/dragoman/index.js";

/** A page cannot read its own processor time, so main.ts lends it this, if that is to count. */
const { processorClock } = globalThis as { processorClock?: () => Promise<number> };

export async function raceInPage(names: EngineNames, script: string, course: Course): Promise<Race> {
  const library: { Translator: typeof Translator } = await import(LIBRARY);
  const shortlist = course.withShortlist ? undefined : false;
  const translator = await library.Translator.load(`/model/${names.model}`, { threads: 1, shortlist });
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
  return race({ translator, engine, files, clock: processorClock ?? wallClock }, course);
}

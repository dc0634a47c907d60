/** The page that `dragoman export --format web` writes. The model runs in a worker, and no text is sent anywhere. */
import { Translator } from "../src/browser/index.ts";
import { nameOf } from "../src/languages/language.ts";
import type { StatedLanguages } from "../src/languages/model-languages.ts";
import { packAttention } from "../src/serve/attention.ts";
import { Directions, type Hop } from "../src/serve/directions.ts";
import type { Progress } from "../src/worker/messages.ts";
import { ALTERNATIVES, type Job, type Language, type Session } from "./provider.ts";
import { start } from "./start.ts";

/** As the server's, by default. */
const CHAR_LIMIT = 100_000;

/** For a model that was trained without naming its languages. The codes are those kept for private use. */
const UNNAMED = { source: "qaa", target: "qab" };
const NAMES = new Map(Object.entries({ qaa: "Source", qab: "Target" }));

let directions: Directions;
const hopsOf = (source: string, target: string): Hop[] => directions.route(source, target) ?? [];

function languagesOf(job: Job): Omit<Hop, "model"> {
  const [{ source, target }] = hopsOf(job.source, job.target);
  return { source, target };
}

async function languages(): Promise<Language[]> {
  const model: Omit<StatedLanguages, "name"> = await fetch("languages.json", { cache: "no-cache" })
    .then((response) => response.json())
    .catch(() => {
      throw new Error("languages.json did not load. Check your connection, and that the whole folder was uploaded.");
    });
  directions = new Directions([{ name: "model", languages: model.steering ? undefined : UNNAMED, ...model }]);
  return directions.languages.map((code) => ({
    ...{ code, name: NAMES.get(code) ?? nameOf(code) },
    targets: directions.languages.filter((target) => hopsOf(code, target).length === 1),
  }));
}

async function open(onProgress: (progress: Progress) => void): Promise<Session> {
  const translator = await Translator.load("model", { onProgress });
  return {
    charLimit: CHAR_LIMIT,
    engine: `Runs in this browser: ${translator.device}`,
    async translate(job, signal) {
      const result = await translator.translate(job.text, { ...languagesOf(job), alternatives: ALTERNATIVES, signal });
      return { ...result, alternatives: result.alternatives.map(({ text }) => text) };
    },
    async attend(job, signal) {
      const { attention = [] } = await translator.translate(job.text, { ...languagesOf(job), attention: true, signal });
      return packAttention(attention);
    },
  };
}

start({ staysOnDevice: true, languages, open });

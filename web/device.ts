/** The page that `dragoman export --format web` writes. The model runs in a worker, and no text is sent anywhere. */

import { messageOf } from "../src/base/errors.ts";
import { FORMAT_ENDINGS, translateFile } from "../src/browser/files.ts";
import { Translator } from "../src/browser/index.ts";
import { nameOf } from "../src/languages/language.ts";
import type { StatedLanguages } from "../src/languages/model-languages.ts";
import { packAttention } from "../src/serve/attention.ts";
import { Directions, type Hop } from "../src/serve/directions.ts";
import type { Progress } from "../src/worker/messages.ts";
import { ALTERNATIVES, type Language, type Pair, type Session } from "./provider.ts";
import { start } from "./start.ts";

/** As the server's, by default. */
const CHAR_LIMIT = 100_000;

/** For a model that was trained without naming its languages. The codes are those kept for private use. */
const UNNAMED = { source: "qaa", target: "qab" };
const NAMES = new Map(Object.entries({ qaa: "Source", qab: "Target" }));

let directions: Directions;
let isBundled: boolean | undefined;
const hopsOf = (source: string, target: string): Hop[] => directions.route(source, target) ?? [];

function languagesOf(pair: Pair): Omit<Hop, "model"> {
  const [{ source, target }] = hopsOf(pair.source, pair.target);
  return { source, target };
}

/** The library's messages go on to tell a developer how to set a site up, which a visitor cannot do. */
function failForVisitor(error: unknown): never {
  console.error(error);
  const [cause] = messageOf(error).split(/(?<=\.) (?=\p{Lu})|, so /u);
  throw new Error(`The model did not load. Check your connection, and try again. (${cause.replace(/\.$/, "")})`);
}

async function languages(): Promise<Language[]> {
  const model: Omit<StatedLanguages, "name"> & { isBundled?: boolean } = await fetch("languages.json", {
    cache: "no-cache",
  })
    .then((response) => response.json())
    .catch((cause: unknown) => failForVisitor(new Error("languages.json cannot be read", { cause })));
  isBundled = model.isBundled;
  directions = new Directions([{ name: "model", languages: model.steering ? undefined : UNNAMED, ...model }]);
  return directions.languages.map((code) => ({
    ...{ code, name: NAMES.get(code) ?? nameOf(code) },
    targets: directions.languages.filter((target) => hopsOf(code, target).length === 1),
  }));
}

async function open(onProgress: (progress: Progress) => void): Promise<Session> {
  const translator = await Translator.load("model", { onProgress }).catch(failForVisitor);
  return {
    ...{ charLimit: CHAR_LIMIT, batchLimit: Infinity },
    hasSmallModel: isBundled,
    engine: `Runs in this browser: ${translator.device}`,
    files: {
      endings: FORMAT_ENDINGS,
      async translate(file, pair, watchers) {
        const options = { name: file.name, ...languagesOf(pair), ...watchers };
        const { bytes, ...remarks } = await translateFile(translator, await file.arrayBuffer(), options);
        return { ...remarks, blob: new Blob([Uint8Array.from(bytes)]) };
      },
    },
    translate: (texts, pair, signal) =>
      translator.translate(texts, { ...languagesOf(pair), alternatives: ALTERNATIVES, signal }),
    async attend(job, signal) {
      const { attention = [] } = await translator.translate(job.text, { ...languagesOf(job), attention: true, signal });
      return packAttention(attention);
    },
  };
}

start({ staysOnDevice: true, languages, open });

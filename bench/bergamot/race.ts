/** The benchmark's part that is the same in Node and in a page. */
import type { Engine, EngineFiles, EngineSettings, Translate } from "./engine.ts";

export interface Course {
  readonly lines: readonly string[];
  readonly rounds: number;
}

export interface Finish {
  /** Of the fastest round. */
  readonly seconds: number;
  readonly outputs: readonly string[];
}

export interface Race {
  readonly dragoman: Finish;
  readonly bergamot: Finish;
  /** The peer's settings, fastest first, with their seconds for the trial's lines. */
  readonly trials: readonly (EngineSettings & { readonly seconds: number })[];
}

/** The peer's settings are tried on this many, which also warm both sides up. */
const TRIAL_LINES = 200;
/** Its float32 is several times slower than either. */
const PRECISIONS = ["int8shiftAlphaAll", "int8shiftAll"] as const;
const BATCH_TOKENS = [256, 512, 2048];

async function timed(translate: Translate, lines: readonly string[]): Promise<Finish> {
  const started = performance.now();
  const outputs = await translate(lines);
  return { seconds: (performance.now() - started) / 1000, outputs };
}

const fastestFirst = <Entry extends { seconds: number }>(entries: Entry[]): Entry[] =>
  entries.sort((a, b) => a.seconds - b.seconds);

export async function race(
  ours: Translate,
  engine: Engine,
  files: EngineFiles,
  { lines, rounds }: Course,
): Promise<Race> {
  const sample = lines.slice(0, TRIAL_LINES);
  async function prepared(settings: EngineSettings): Promise<Translate> {
    const translate = await engine.load(files, settings);
    await translate(sample.slice(0, 8)); // the first call builds the graph and packs the weights
    return translate;
  }
  const trials: (EngineSettings & { seconds: number })[] = [];
  async function attempt(settings: EngineSettings): Promise<void> {
    trials.push({ ...settings, seconds: (await timed(await prepared(settings), sample)).seconds });
  }
  await ours(sample);
  await (await prepared({ precision: PRECISIONS[0] }))(sample);
  for (const precision of PRECISIONS) await attempt({ precision, batchTokens: 1024 });
  const [{ precision }] = fastestFirst(trials);
  for (const batchTokens of BATCH_TOKENS) await attempt({ precision, batchTokens });

  const theirs = await prepared(fastestFirst(trials)[0]);
  const [dragoman, bergamot]: Finish[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    dragoman.push(await timed(ours, lines));
    bergamot.push(await timed(theirs, lines));
  }
  return { dragoman: fastestFirst(dragoman)[0], bergamot: fastestFirst(bergamot)[0], trials };
}

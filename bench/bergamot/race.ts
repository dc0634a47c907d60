/** The benchmark's part that is the same in Node and in a page. */
import type { Engine, EngineFiles, EngineSettings, Translate } from "./engine.ts";

export interface Course {
  readonly lines: readonly string[];
  readonly rounds: number;
  readonly withShortlist: boolean;
}

export interface Runners {
  readonly translator: {
    readonly device: string;
    translate(lines: readonly string[]): Promise<readonly { readonly text: string }[]>;
  };
  readonly engine: Engine;
  readonly files: EngineFiles;
  /** In seconds. */
  readonly clock: () => number | Promise<number>;
}

export interface Finish {
  /** Of the fastest round. */
  readonly seconds: number;
  readonly outputs: readonly string[];
}

type Trial = EngineSettings & { readonly seconds: number };

export interface Race {
  readonly device: string;
  readonly dragoman: Finish;
  readonly bergamot: Finish;
  /** The peer's settings, fastest first, with their seconds for the trial's lines. */
  readonly trials: readonly Trial[];
}

/** The peer's settings are tried on this many, which also warm both sides up. */
const TRIAL_LINES = 120;
/** The first of each is the engine's default. Its float32 is several times slower than either. */
const PRECISIONS = ["int8shiftAlphaAll", "int8shiftAll"] as const;
/** It refuses less than twice its longest sentence. */
const BATCH_TOKENS = [1024, 512, 256];

export const wallClock = (): number => performance.now() / 1000;

const fastestFirst = <Entry extends { seconds: number }>(entries: Entry[]): Entry[] =>
  entries.sort((a, b) => a.seconds - b.seconds);

/** The engine sorts a whole text by length, so lines of like lengths are padded about as little as all would be. */
function middleByLength(lines: readonly string[], count: number): string[] {
  const first = Math.max(0, (lines.length - count) >> 1);
  return [...lines].sort((a, b) => a.length - b.length).slice(first, first + count);
}

export async function race(
  { translator, engine, files, clock }: Runners,
  { lines, rounds, withShortlist }: Course,
): Promise<Race> {
  async function timed(translate: Translate, these: readonly string[]): Promise<Finish> {
    const started = await clock();
    const outputs = await translate(these);
    return { seconds: (await clock()) - started, outputs };
  }
  const sample = middleByLength(lines, TRIAL_LINES);
  async function prepared(settings: EngineSettings): Promise<Translate> {
    const translate = await engine.load(withShortlist ? files : { ...files, shortlist: new ArrayBuffer(0) }, settings);
    await translate(sample.slice(0, 4)); // the first call builds the graph and packs the weights
    return translate;
  }
  const trials: Trial[] = [];
  async function attempt(settings: EngineSettings): Promise<void> {
    trials.push({ ...settings, seconds: (await timed(await prepared(settings), sample)).seconds });
  }
  const ours: Translate = async (these) => (await translator.translate(these)).map(({ text }) => text);

  await ours(sample);
  await (await prepared({ precision: PRECISIONS[0] }))(sample);
  for (const batchTokens of BATCH_TOKENS) await attempt({ precision: PRECISIONS[0], batchTokens });
  await attempt({ precision: PRECISIONS[1], batchTokens: fastestFirst(trials)[0].batchTokens });

  const theirs = await prepared(fastestFirst(trials)[0]);
  const [dragoman, bergamot]: Finish[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    dragoman.push(await timed(ours, lines));
    bergamot.push(await timed(theirs, lines));
  }
  const { device } = translator;
  return { device, dragoman: fastestFirst(dragoman)[0], bergamot: fastestFirst(bergamot)[0], trials };
}

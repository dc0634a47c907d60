/**
 * Bergamot's engine, through the worker script of its npm package, in Node or in a page. The package's own translator.js
 * is never run, since it asks Mozilla's servers for models.
 */

export interface EngineFiles {
  readonly model: ArrayBuffer;
  /** Empty for none. */
  readonly shortlist: ArrayBuffer;
  readonly vocabs: readonly ArrayBuffer[];
}

export interface EngineNames {
  readonly model: string;
  readonly shortlist?: string;
  readonly vocabs: readonly string[];
}

export async function engineFiles(
  { model, shortlist, vocabs }: EngineNames,
  read: (name: string) => Promise<ArrayBuffer>,
): Promise<EngineFiles> {
  return {
    model: await read(model),
    shortlist: shortlist ? await read(shortlist) : new ArrayBuffer(0),
    vocabs: await Promise.all(vocabs.map(read)),
  };
}

export interface EngineSettings {
  readonly precision: "float32" | "int8shiftAll" | "int8shiftAlphaAll";
  /** The most source tokens in a batch. */
  readonly batchTokens?: number;
}

export type Translate = (lines: readonly string[]) => Promise<string[]>;

export interface Engine {
  /** In place of the model before. Each line is taken for one sentence. */
  load(files: EngineFiles, settings: EngineSettings): Promise<Translate>;
  stop(): void;
}

export interface Reply {
  readonly result?: unknown;
  readonly error?: { readonly message?: string };
}

/** The worker answers each message with one. */
export interface EngineThread {
  ask(message: object): Promise<Reply>;
  stop(): void;
}

/** Whatever it is told, the script sets these. The batch's size must be free, and alignments are work that nobody reads. */
export function withFreeSettings(script: string): string {
  const freed = script.replace(/^ +(mini-batch-words: 1024|alignment: soft)\n/gm, "");
  if (freed === script) throw new Error("Bergamot's worker script has changed");
  return freed;
}

export async function startEngine(thread: EngineThread): Promise<Engine> {
  async function call(name: string, ...args: unknown[]): Promise<unknown> {
    const { result, error } = await thread.ask({ id: 1, name, args });
    if (error) throw new Error(`Bergamot's engine failed in ${name}: ${error.message}`);
    return result;
  }
  const direction = { from: "source", to: "target" };
  const translate: Translate = async (lines) => {
    const texts = lines.map((text) => ({ text, html: false, qualityScores: false }));
    const results = (await call("translate", { models: [direction], texts })) as { target: { text: string } }[];
    return results.map(({ target }) => target.text);
  };
  await call("initialize", {});
  return {
    async load(files, { precision, batchTokens = 1024 }) {
      const config = { "gemm-precision": precision, "mini-batch-words": batchTokens, "ssplit-mode": "sentence" };
      await call("freeTranslationModel", direction);
      await call("loadTranslationModel", direction, { ...files, config });
      return translate;
    },
    stop: thread.stop,
  };
}

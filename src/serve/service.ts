import { DragomanError } from "../base/errors.ts";
import type { Passage } from "../formats/format.ts";
import { nameOf } from "../languages/language.ts";
import { BUNDLED_NAME } from "../store/stored-model.ts";
import type { RichTranslation, Translation } from "../text/translation.ts";
import type { TranslateOptions, WorkerClient } from "../worker/client.ts";
import { chained, unchanged } from "./chain.ts";
import type { Detection, Detector } from "./detect.ts";
import type { Directions } from "./directions.ts";
import type { Glossaries } from "./glossaries.ts";
import { Lanes } from "./lanes.ts";
import type { ServeOptions } from "./options.ts";
import type { TranslateParameters } from "./parameters.ts";
import { invalid, Refusal } from "./refusal.ts";
import { replyOf, type TranslateReply } from "./reply.ts";

/** What the server's owner has set for every text. */
export type Standing = Pick<ServeOptions, "beam" | "doNotTranslate" | "protect">;

/** The options of one request. Its `protect` adds to the server's. */
export type Wishes = Pick<TranslateOptions, "format" | "alternatives" | "attention" | "beam"> & {
  readonly protect?: readonly string[];
  readonly signal: AbortSignal;
};

const described = (code: string): string => `${nameOf(code)} (${code})`;

/** What LibreTranslate's requests mean, apart from HTTP. */
export class Service {
  private readonly detectors = new Map<string | undefined, Detector>();
  /** The worker gives up on a slow pattern after a second. So that many cannot add up, few run at once. */
  private readonly patternLanes = new Lanes(2, 2000);

  constructor(
    private readonly worker: WorkerClient,
    readonly directions: Directions,
    private readonly glossaries: Glossaries,
    private readonly standing: Standing,
  ) {}

  get usesBundledModel(): boolean {
    return this.worker.loaded.models.every(({ name }) => name === BUNDLED_NAME);
  }

  /** Has the worker check the terms and patterns, and index them, before any client waits for that. */
  async prepare(): Promise<void> {
    const { source, target } = this.directions.usual;
    await this.translateTexts([""], source, target, { signal: new AbortController().signal }).catch(
      (error: unknown) => {
        throw error instanceof Refusal ? error.cause : error;
      },
    );
  }

  async translate(request: TranslateParameters, signal: AbortSignal): Promise<TranslateReply> {
    const { texts, format, attention, protect } = request;
    const target = this.language(request.target);
    const detected = request.source === "auto" ? await this.detectSources(texts, format, target) : undefined;
    const groups = new Map<string, number[]>(
      detected ? [] : [[this.source(request.source, target), [...texts.keys()]]],
    );
    for (const [i, { language }] of (detected ?? []).entries())
      groups.get(language)?.push(i) ?? groups.set(language, [i]);

    const wishes = { format, alternatives: format === "text" ? request.alternatives : 0, attention, protect, signal };
    const results: Translation[] = [];
    for (const [source, indices] of groups) {
      const own = indices.map((i) => texts[i]);
      const translations = this.directions.route(source, target)
        ? await this.translateTexts(own, source, target, wishes)
        : own.map((text) => unchanged(text, `The text seems to be in ${described(source)}, so it was copied.`));
      for (const [n, i] of indices.entries()) results[i] = translations[n];
    }
    return replyOf(results, request, detected);
  }

  async detect(texts: readonly string[]): Promise<Detection[]> {
    return (await this.detector()).detect(texts.join(" "));
  }

  /** The server's code for a language that a client names. */
  language(given: string): string {
    const language = this.directions.find(given);
    if (!language) throw new Refusal(400, `${given} is not supported. GET /languages lists those that are.`);
    return language;
  }

  /** The same, for one that must lead to the target. */
  source(given: string, target: string): string {
    const source = this.language(given);
    if (this.directions.route(source, target)) return source;
    throw new Refusal(400, `${described(target)} is not available as a target language from ${described(source)}`);
  }

  /** One for each text. Some may be languages that do not lead to the target, but not all. */
  async detectSources(texts: readonly string[], format: "text" | "html", target: string): Promise<Detection[]> {
    const detector = await this.detector(target);
    const detected = texts.map((text) => detector.sourceOf(text, format, target));
    if (detected.some(({ language }) => this.directions.route(language, target))) return detected;
    throw new Refusal(
      400,
      `${described(target)} is not available as a target language from ${described(detected[0].language)}, ` +
        "which the text seems to be in. If it is not, name its language as the source.",
    );
  }

  /** From a source that leads to the target. */
  async translateTexts(
    texts: readonly (string | Passage)[],
    source: string,
    target: string,
    { alternatives, attention, protect = [], beam = this.standing.beam, ...wishes }: Wishes,
  ): Promise<RichTranslation[]> {
    const hops = this.directions.route(source, target) ?? [];
    const glossaries = await this.glossaries.along(this.directions.stops(source, target) ?? []);
    const patterns = [...(this.standing.protect ?? []), ...protect];
    const shared = {
      ...wishes,
      beam,
      doNotTranslate: this.standing.doNotTranslate,
      ...(patterns.length > 0 && { protect: patterns }),
    };
    let results: RichTranslation[] | undefined;
    for (const [step, { model, ...told }] of hops.entries()) {
      const extras = step === hops.length - 1 ? { alternatives, attention } : {};
      const before = results;
      const inputs = texts.map((text, i) => (before ? nextInput(text, before[i]) : text));
      const call = () =>
        this.worker.translate(model, inputs, { ...shared, ...extras, ...told, glossary: glossaries[step] });
      const translations = await (protect.length > 0 ? this.patternLanes.run(call, wishes.signal) : call()).catch(
        blamingPatterns,
      );
      results = before ? before.map((first, i) => chained(first, translations[i])) : translations;
    }
    return results ?? texts.map((text) => unchanged(text));
  }

  /** Among all languages, or among those that lead to a target, and then that target. */
  private async detector(target?: string): Promise<Detector> {
    const known = this.detectors.get(target);
    if (known) return known;
    const { languages } = this.directions;
    const sources = target && languages.filter((source) => this.directions.route(source, target)?.length);
    if (sources && sources.length === 0)
      throw new Refusal(400, `${described(target)} is not available as a target language`);
    const { Detector } = await import("./detect.ts");
    const detector = new Detector(sources ? [...sources, target] : languages);
    this.detectors.set(target, detector);
    return detector;
  }
}

const nextInput = (input: string | Passage, { text, parts }: RichTranslation): string | Passage =>
  typeof input === "string" ? text : { ...input, text: parts ?? [text] };

function blamingPatterns(error: unknown): never {
  throw error instanceof DragomanError && error.message.startsWith("The pattern ")
    ? Object.assign(invalid(error.message), { cause: error })
    : error;
}

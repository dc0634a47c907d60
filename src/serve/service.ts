import { nameOf } from "../languages/language.ts";
import type { Translation, Warning } from "../text/translation.ts";
import type { WorkerClient } from "../worker/client.ts";
import { type PackedAttention, packAttention } from "./attention.ts";
import { type Detection, detect, isDetectable } from "./detect.ts";
import { Directions, type Hop } from "./directions.ts";
import type { TranslateParameters } from "./parameters.ts";
import { Refusal } from "./refusal.ts";

const FEW_SOURCES = 20;

type Result = Pick<Translation, "text" | "alternatives" | "warnings" | "attention">;

/** Each field is a list, with an entry for each text, if the request's `q` was. */
export interface TranslateReply {
  readonly translatedText: string | string[];
  readonly detectedLanguage?: Detection | Detection[];
  readonly alternatives?: string[] | string[][];
  readonly warnings?: readonly Warning[] | (readonly Warning[])[];
  readonly attention?: readonly PackedAttention[];
}

/** What LibreTranslate's requests mean, apart from HTTP. */
export class Service {
  readonly directions: Directions;

  constructor(
    private readonly worker: WorkerClient,
    private readonly beam?: number,
  ) {
    this.directions = new Directions(worker.loaded.models, worker.wanted);
  }

  async translate(request: TranslateParameters, signal: AbortSignal): Promise<TranslateReply> {
    const target = this.language(request.target);
    const detected = request.source === "auto" ? this.detectSource(request, target) : undefined;
    const source = detected?.language ?? this.language(request.source);
    const hops = this.directions.route(source, target);
    if (!hops) {
      const [from, to] = [source, target].map((code) => `${nameOf(code)} (${code})`);
      throw new Refusal(400, `${to} is not available as a target language from ${from}`);
    }
    const results = await this.translateAlong(hops, request, signal);
    const field = <Value>(of: (result: Result) => Value): Value | Value[] =>
      request.list ? results.map(of) : of(results[0]);
    return {
      translatedText: field(({ text }) => text),
      detectedLanguage: detected && field(() => detected),
      alternatives:
        request.alternatives > 0 ? field(({ alternatives }) => alternatives.map(({ text }) => text)) : undefined,
      warnings: results.some(({ warnings }) => warnings.length > 0) ? field(({ warnings }) => warnings) : undefined,
      attention: request.attention ? packAttention(results[0].attention ?? []) : undefined,
    };
  }

  private language(given: string): string {
    const language = this.directions.find(given);
    if (!language) throw new Refusal(400, `${given} is not supported. GET /languages lists those that are.`);
    return language;
  }

  /** Among the languages that lead to the target. The target comes last, so that a text in doubt is translated. */
  private detectSource({ texts, format }: TranslateParameters, target: string): Detection {
    const sources = this.directions.languages.filter((source) => this.directions.route(source, target)?.length);
    if (sources.length === 0) {
      throw new Refusal(400, `${nameOf(target)} (${target}) is not available as a target language`);
    }
    const [best] = detect(texts, format, [...sources, target]);
    // The target may have won only because the detector does not know the text's language.
    // Among the many languages of a multilingual model, that would be a wild guess.
    const unknown = sources.length <= FEW_SOURCES ? sources.find((source) => !isDetectable(source)) : undefined;
    return best.language === target && unknown ? { language: unknown, confidence: 0 } : best;
  }

  private async translateAlong(
    hops: readonly Hop[],
    { texts, format, alternatives, attention }: TranslateParameters,
    signal: AbortSignal,
  ): Promise<Result[]> {
    let results: Result[] = texts.map((text) => ({ text, alternatives: [], warnings: [] }));
    for (const hop of hops) {
      const extras = hop === hops.at(-1) ? { alternatives: format === "text" ? alternatives : 0, attention } : {};
      const translations = await this.worker.translate(
        hop.model,
        results.map(({ text }) => text),
        { format, ...extras, source: hop.source, target: hop.target, beam: this.beam, signal },
      );
      results = results.map(({ warnings }, i) => ({
        ...translations[i],
        warnings: [...warnings, ...translations[i].warnings],
      }));
    }
    return results;
  }
}

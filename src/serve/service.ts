import { nameOf } from "../languages/language.ts";
import type { Translation } from "../text/translation.ts";
import type { WorkerClient } from "../worker/client.ts";
import { chained, unchanged } from "./chain.ts";
import { type Detection, detect, isDetectable } from "./detect.ts";
import { Directions, type Hop } from "./directions.ts";
import type { TranslateParameters } from "./parameters.ts";
import { Refusal } from "./refusal.ts";
import { replyOf, type TranslateReply } from "./reply.ts";

const FEW_SOURCES = 20;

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
    return replyOf(results, request, detected && results.map(() => detected));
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
  ): Promise<Translation[]> {
    let results = texts.map(unchanged);
    for (const hop of hops) {
      const extras = hop === hops.at(-1) ? { alternatives: format === "text" ? alternatives : 0, attention } : {};
      const translations = await this.worker.translate(
        hop.model,
        results.map(({ text }) => text),
        { format, ...extras, source: hop.source, target: hop.target, beam: this.beam, signal },
      );
      results = hop === hops[0] ? translations : results.map((first, i) => chained(first, translations[i]));
    }
    return results;
  }
}

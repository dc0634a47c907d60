/** The model of each language, loaded only when a string needs it, and asked for nothing that the journal has. */
import { createHash } from "node:crypto";
import { inOverlappingParts, summedProgress } from "../base/pacing.ts";
import type { Passage } from "../formats/format.ts";
import type { PassageTranslator } from "../formats/translate-spans.ts";
import { writeRich } from "../text/rich.ts";
import type { RichTranslation } from "../text/translation.ts";
import type { Translator } from "../translate/translator.ts";
import type { Journal } from "./journal.ts";
import type { LocalizeOptions } from "./options.ts";

/** An interruption loses the steps that are under way, which are four at most. */
const TEXTS_A_STEP = 64;

const lengthOf = (text: string | Passage): number => (typeof text === "string" ? text : writeRich(text.text)).length;

export class Models {
  private loaded?: { readonly target: string; readonly translator: Promise<Translator> };

  constructor(
    private readonly options: LocalizeOptions,
    private readonly journal: Journal,
  ) {}

  /** `settings` is the hash of all that a translation depends on, besides its text. */
  translatorFor(target: string, settings: string): PassageTranslator {
    return {
      translatePassages: async (texts, { onProgress, ...options }) => {
        const identities = texts.map((text) =>
          createHash("sha256")
            .update(JSON.stringify([settings, options.beam, options.alternatives, text]))
            .digest("base64url"),
        );
        const waiting = [...texts.keys()].filter((i) => !this.journal.get(identities[i]));
        waiting.sort((a, b) => lengthOf(texts[a]) - lengthOf(texts[b]));
        const known = texts.length - waiting.length;
        const newProgress = summedProgress((done) => onProgress?.({ done: known + done, total: texts.length }));
        await inOverlappingParts(
          waiting,
          () => 1 / TEXTS_A_STEP,
          async (step) => {
            const [translator, report] = [await this.load(target), newProgress()];
            options.signal?.throwIfAborted();
            const translations = await translator.translatePassages(
              step.map((i) => texts[i]),
              { ...options, onProgress: ({ done }) => report(done) },
            );
            this.journal.add(step.map((i, n) => [identities[i], { ...translations[n], sentences: [] }]));
          },
        );
        return identities.map((identity) => this.journal.get(identity) as RichTranslation);
      },
    };
  }

  async dispose(): Promise<void> {
    await (await this.loaded?.translator.catch(() => undefined))?.dispose();
  }

  /** One model is held at a time. */
  private async load(target: string): Promise<PassageTranslator> {
    if (this.options.translator) return this.options.translator;
    if (this.loaded?.target !== target)
      this.loaded = { target, translator: this.after(this.loaded?.translator, target) };
    return this.loaded.translator;
  }

  private async after(held: Promise<Translator> | undefined, target: string): Promise<Translator> {
    const { model, ensemble, shortlist, source, device, precision, threads, signal, onNotice } = this.options;
    const earlier = await held?.catch(() => undefined);
    if (earlier?.targets.includes(target) && (model ?? "auto") !== "auto") return earlier;
    await earlier?.dispose();
    const { Translator } = await import("../translate/translator.ts");
    return Translator.load(model, {
      source,
      target,
      ensemble,
      shortlist,
      device,
      precision,
      threads,
      signal,
      onNotice,
    });
  }
}

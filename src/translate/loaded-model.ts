import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { attentionMaps } from "../model/attention-maps.ts";
import type { Transformer } from "../model/transformer.ts";
import { giveWay } from "../pacing.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { TextFault } from "../text/fault.ts";
import { validated } from "../validate.ts";
import { Call } from "./call.ts";
import { textOptionsSchema } from "./options.ts";
import { TextRefused, type TranslateRequest, type Watchers } from "./protocol.ts";
import type { Scheduler } from "./scheduler.ts";
import { Searcher } from "./searcher.ts";
import type { SentenceModel } from "./sentence-model.ts";
import { translateText } from "./text.ts";
import type { Translation } from "./translation.ts";

/** A model on its device, in the worker. */
export class LoadedModel {
  private readonly searcher: Searcher;
  private readonly languages: ModelLanguages;

  constructor(
    private readonly stored: StoredModel,
    private readonly transformer: Transformer,
    private readonly scheduler: Scheduler,
  ) {
    this.searcher = new Searcher(transformer, stored.subwords.target);
    this.languages = new ModelLanguages(statedLanguages(stored));
  }

  async translate(request: TranslateRequest, { signal, onProgress }: Required<Watchers>): Promise<Translation[]> {
    const { texts, first } = request;
    const given = validated(textOptionsSchema, request.options, "Translation options");
    const { beam, alpha, lengthPenalty, earlyStopping } = this.stored.search;
    const options = {
      ...request.options,
      beam: given.beam ?? beam,
      alpha: given.alpha ?? alpha,
      lengthPenalty: given.lengthPenalty ?? lengthPenalty,
      earlyStopping: given.earlyStopping ?? earlyStopping,
    };

    let [done, reported] = [0, 0];
    const call = new Call(this.searcher, signal, () => {
      if (done > reported && done < texts.length) onProgress({ done, total: texts.length });
      reported = done;
    });
    const model = this.seenBy(call);
    const translateOne = async (text: string, index: number): Promise<Translation> => {
      try {
        const translation = await translateText(text, options, model);
        done++;
        return translation;
      } catch (error) {
        throw error instanceof TextFault ? new TextRefused(first + index, error.message) : error;
      }
    };

    const translations: Promise<Translation>[] = [];
    for (const [index, text] of texts.entries()) {
      await giveWay(signal);
      translations.push(translateOne(text, index));
      translations[index].catch(() => {}); // it may fail before all are awaited, below
    }
    // Only now, so that the first batches are sorted and full too.
    this.scheduler.admit(call);
    return Promise.all(translations);
  }

  private seenBy(call: Call): SentenceModel {
    const { name, subwords, config } = this.stored;
    return {
      ...{ name, languages: this.languages, subwords, maxPositions: config.maxPositions },
      search: (source, search) => call.search(source, search),
      attention: async (source, target) => {
        call.signal.throwIfAborted();
        return attentionMaps(this.transformer, { source: Int32Array.from(source), target: Int32Array.from(target) });
      },
    };
  }
}

import type { Backend } from "../backends/backend.ts";
import { loadWhereItFits } from "../backends/fall-back.ts";
import { startAll } from "../base/pacing.ts";
import { Scheduler } from "../decode/scheduler.ts";
import { SentenceQueue } from "../decode/sentence-queue.ts";
import type { Passage } from "../formats/format.ts";
import { translatePassage } from "../formats/translate-passage.ts";
import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { attentionMaps } from "../model/attention-maps.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { TextFault } from "../text/fault.ts";
import { completeOptions, samplingOf } from "../text/options.ts";
import type { SentenceModel } from "../text/sentence-model.ts";
import type { Translation } from "../text/translation.ts";
import { LoadedModel, notFinite } from "./loaded-model.ts";
import {
  type Answers,
  type FromWorker,
  type Loaded,
  type LoadRequest,
  type PairScore,
  packError,
  type Request,
  type ScoreRequest,
  TextRefused,
  type ToWorker,
  type TranslateRequest,
  type Watchers,
} from "./messages.ts";
import { TermShelf } from "./term-lists.ts";

/** How models and devices are opened, which differs between Node and a browser. */
export interface Platform {
  /** Refuses wrong options before anything is downloaded. */
  checkOptions?(options: object): void;
  openModel(model: string | undefined, options: Watchers): Promise<StoredModel>;
  /** The models that join `first`, as the option `ensemble` names them. */
  openMembers?(first: StoredModel, names: unknown, options: Watchers): Promise<StoredModel[]>;
  scorePairs?(model: LoadedModel, request: ScoreRequest, signal: AbortSignal): Promise<PairScore[]>;
  openBackend(options: Watchers): Promise<Backend>;
}

/** The worker's end of its line to the caller. */
interface Port {
  postMessage(message: FromWorker): void;
  addEventListener(type: "message", listener: (event: Event) => void): void;
}

/** The worker's side: it holds the models, and answers requests. */
export class WorkerServer {
  private readonly scheduler = new Scheduler();
  private readonly models: LoadedModel[] = [];
  private readonly running = new Map<number, { controller: AbortController; ended: Promise<void> }>();
  private readonly terms = new TermShelf();
  private backend?: Backend;

  constructor(
    private readonly platform: Platform,
    private readonly port: Port,
  ) {
    port.addEventListener("message", (event) => this.receive((event as MessageEvent<ToWorker>).data));
  }

  private receive(message: ToWorker): void {
    const { id } = message;
    if (message.kind === "terms") {
      this.terms.set(id, message.list);
      return;
    }
    if (message.kind === "cancel") {
      this.running.get(id)?.controller.abort();
      return;
    }
    const controller = new AbortController();
    const ended = this.answer(message, {
      signal: controller.signal,
      onNotice: (message) => this.port.postMessage({ id, kind: "notice", message }),
      onProgress: (progress) => this.port.postMessage({ id, kind: "progress", progress }),
    })
      .then(
        (answer) => this.port.postMessage({ id, kind: "answer", answer }),
        (error: unknown) => {
          controller.abort(); // one text's failure drops the sentences of the others
          this.port.postMessage({ id, kind: "failure", error: packError(error) });
        },
      )
      .finally(() => this.running.delete(id));
    this.running.set(id, { controller, ended });
  }

  freeDevice(): void {
    this.backend?.dispose();
    this.backend = undefined;
  }

  private async answer(request: Request, watchers: Required<Watchers>): Promise<Answers[keyof Answers]> {
    if (request.kind === "load") return this.load(request, watchers);
    if (request.kind === "translate") return this.translate(request, watchers);
    if (request.kind === "score")
      return this.platform.scorePairs?.(this.models[request.model], request, watchers.signal);
    await Promise.all(Array.from(this.running.values(), ({ ended }) => ended));
    await this.scheduler.idle();
    this.freeDevice();
    return undefined;
  }

  private async load({ models, options }: LoadRequest, watchers: Watchers): Promise<Loaded> {
    this.platform.checkOptions?.(options);
    const found: StoredModel[] = [];
    for (const model of models) found.push(await this.platform.openModel(model, { ...options, ...watchers }));
    // Before the weights are read. Of several models, each may lack the languages.
    if (found.length === 1) new ModelLanguages(statedLanguages(found[0])).choose(options);
    const { ensemble } = options;
    const joining =
      ensemble === undefined ? [] : await this.platform.openMembers?.(found[0], ensemble, { ...options, ...watchers });
    const preferred = await this.platform.openBackend({ ...options, ...watchers });
    this.backend = await loadWhereItFits(preferred, async (backend) => {
      for (const [i, stored] of found.entries()) {
        this.models[i] = await LoadedModel.load([stored, ...(joining ?? [])], backend, watchers.signal);
      }
    });
    return { device: this.backend.description, models: found.map(statedLanguages) };
  }

  private async translate(
    request: TranslateRequest,
    { signal, onProgress }: Required<Watchers>,
  ): Promise<Translation[]> {
    const { texts, first } = request;
    const loaded = this.models[request.model];
    const options = completeOptions(
      { ...request.options, ...this.terms.optionsOf(request.terms) },
      loaded.stored.search,
    );
    let [done, reported] = [0, 0];
    const queue = new SentenceQueue(await loaded.searcherFor(samplingOf(options)), signal, () => {
      if (done > reported && done < texts.length) onProgress({ done, total: texts.length });
      reported = done;
    });
    const model = sentenceModel(loaded, queue);
    async function translateOne(text: string | Passage, index: number): Promise<Translation> {
      try {
        const translation = await translatePassage(text, options, model);
        done++;
        return translation;
      } catch (error) {
        throw error instanceof TextFault ? new TextRefused(first + index, error.message) : error;
      }
    }
    const translations = await startAll(texts, translateOne, { between: 1, signal });
    // Only now, so that the longest sentences start first, and a long call is not taken for a short one.
    this.scheduler.take(queue);
    return Promise.all(translations);
  }
}

/** A model as the texts of one call see it. */
function sentenceModel({ stored, languages, members, maxPositions }: LoadedModel, queue: SentenceQueue): SentenceModel {
  const [{ name, subwords }, [transformer]] = [stored, members];
  return {
    ...{ name, languages, subwords, maxPositions },
    async search(source, search) {
      const hypotheses = await queue.search(source, search);
      if (hypotheses.length > 0) return hypotheses;
      throw notFinite(name);
    },
    async attention(source, target, only) {
      queue.signal?.throwIfAborted();
      return attentionMaps(transformer, { source: Int32Array.from(source), target: Int32Array.from(target) }, only);
    },
  };
}

import type { Backend } from "../backends/backend.ts";
import { loadWhereItFits } from "../backends/fall-back.ts";
import { ModelLanguages, statedLanguages } from "../languages/model-languages.ts";
import { loadTransformer } from "../model/load.ts";
import type { StoredModel } from "../store/stored-model.ts";
import { LoadedModel } from "./loaded-model.ts";
import {
  type Answers,
  type FromWorker,
  type Loaded,
  type LoadRequest,
  packError,
  type Request,
  type ToWorker,
  type Watchers,
} from "./protocol.ts";
import { Scheduler } from "./scheduler.ts";

/** How models and devices are opened, which differs between Node and a browser. */
export interface Platform {
  /** Refuses wrong options before anything is downloaded. */
  checkOptions?(options: object): void;
  openModel(model: string | undefined, options: Watchers): Promise<StoredModel>;
  openBackend(options: Watchers): Promise<Backend>;
}

/** The worker's side: it holds the models, and answers requests. */
export class Host {
  private readonly scheduler = new Scheduler();
  private readonly models: LoadedModel[] = [];
  private readonly running = new Map<number, { controller: AbortController; ended: Promise<void> }>();
  private backend?: Backend;

  constructor(
    private readonly platform: Platform,
    private readonly post: (message: FromWorker) => void,
  ) {}

  receive(message: ToWorker): void {
    const { id } = message;
    if (message.kind === "cancel") {
      this.running.get(id)?.controller.abort();
      return;
    }
    const controller = new AbortController();
    const ended = this.answer(message, {
      signal: controller.signal,
      onNotice: (message) => this.post({ id, kind: "notice", message }),
      onProgress: (progress) => this.post({ id, kind: "progress", progress }),
    })
      .then(
        (answer) => this.post({ id, kind: "answer", answer }),
        (error: unknown) => {
          controller.abort(); // one text's failure drops the sentences of the others
          this.post({ id, kind: "failure", error: packError(error) });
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
    if (request.kind === "translate") return this.models[request.model].translate(request, watchers);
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
    const preferred = await this.platform.openBackend({ ...options, ...watchers });
    this.backend = await loadWhereItFits(preferred, async (backend) => {
      for (const [i, stored] of found.entries()) {
        watchers.signal?.throwIfAborted();
        this.models[i] = new LoadedModel(stored, await loadTransformer(stored, backend), this.scheduler);
      }
    });
    return { device: this.backend.description, models: found.map(statedLanguages) };
  }
}

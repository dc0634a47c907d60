import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { messageOf } from "../base/errors.ts";
import { replaceFile } from "../files/atomic.ts";
import { type Frame, frameOf } from "../languages/frame.ts";
import { Layout } from "../model/layout.ts";
import type { Transformer } from "../model/transformer.ts";
import type { SubwordPair } from "../subwords/subwords.ts";
import { CurveReader } from "./curves.ts";
import type { ReportData, RunStatus, Sample, Validation } from "./data.ts";
import { htmlOf } from "./html.ts";
import { chooseExamples, type ExampleList, samplesOf } from "./samples.ts";

/** After a report, the run goes on for this many times as long as the report took, so reports cost under 1%. */
const REST = 150;
const FIRST_WAIT_MILLISECONDS = 10_000;

export interface ReportedRun
  extends Pick<ReportData, "languages" | "corpus" | "validationText" | "from" | "settings" | "samplesFrom"> {
  /** It holds log.jsonl, and gets report.html. */
  readonly folder: string;
  readonly model: Transformer;
  readonly subwords: SubwordPair;
  /** What the examples hold beside their words. */
  readonly frame?: Frame;
  /** A few of them become the samples. */
  readonly examples: ExampleList;
  readonly notify: (message: string) => void;
}

/** A report may be shared, and a whole path would say more than it needs to. */
export const shortName = (path: string): string => basename(resolve(path));

/** Keeps a run's report.html current. No method ever throws: a run matters more than its report. */
export class RunReport {
  private readonly log: string;
  private readonly curves: CurveReader;
  private samples: readonly Sample[] = [];
  private dueAt = performance.now() + FIRST_WAIT_MILLISECONDS;
  private hasWarned = false;

  constructor(private readonly run: ReportedRun) {
    this.log = join(run.folder, "log.jsonl");
    this.curves = new CurveReader(this.log);
  }

  /** To be called between steps, as often as suits the caller. It writes only when the last report is old enough. */
  async update(): Promise<void> {
    if (performance.now() >= this.dueAt) await this.write({ state: "training", writtenAt: Date.now() });
  }

  /** It keeps the last samples, since whoever stopped the run is waiting. */
  async stop(): Promise<void> {
    // Before its first step a run has no log, and nothing to report.
    if (existsSync(this.log)) await this.write({ state: "stopped" });
  }

  /** To be called when the model holds the final weights, whose scores these are. */
  finish(validation: Validation | undefined): Promise<void> {
    return this.write({ state: "finished", validation });
  }

  private async write(status: RunStatus): Promise<void> {
    const started = performance.now();
    try {
      await replaceFile(join(this.run.folder, "report.html"), await htmlOf(await this.dataOf(status)));
    } catch (error) {
      if (!this.hasWarned)
        this.run.notify(`The report was not written, which does the run no harm: ${messageOf(error)}`);
      this.hasWarned = true;
    }
    this.dueAt = performance.now() + REST * (performance.now() - started);
  }

  private async dataOf(status: RunStatus): Promise<ReportData> {
    const { folder, model, subwords, frame = frameOf(subwords), examples, languages, settings, samplesFrom } = this.run;
    if (status.state !== "stopped") {
      this.samples = await samplesOf(model, subwords, frame, chooseExamples(examples, model.config.maxPositions));
    }
    return {
      name: shortName(folder),
      device: model.backend.description,
      parameters: new Layout(model.config).parameterCount,
      curves: await this.curves.read(),
      // In one order, so that a resume that trains nothing changes nothing.
      settings: Object.fromEntries(Object.entries(settings).sort()),
      ...{ corpus: this.run.corpus, validationText: this.run.validationText, from: this.run.from },
      ...{ languages, status, samplesFrom, samples: this.samples },
    };
  }
}

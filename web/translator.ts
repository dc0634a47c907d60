/** From each change of the text or the languages to a new translation. */
import { formatNumber } from "../src/base/wording.ts";
import { AttentionView } from "./attention/view.ts";
import { part } from "./dom.ts";
import { hideFailure, showFailure } from "./failure.ts";
import { input, isComposing, onEdit, replaceText } from "./input.ts";
import { keep, recall } from "./kept.ts";
import type { LanguagePicker } from "./languages.ts";
import { Latest } from "./latest.ts";
import type { Job, Session } from "./provider.ts";
import { allowCopying } from "./result/copy.ts";
import { output, ResultView } from "./result/view.ts";
import { type Draft, draftOf, isAwaited, isSentence, type Picks, withPick } from "./text/draft.ts";
import { piecesOf } from "./text/pieces.ts";
import { Results } from "./text/results.ts";

/** In milliseconds: longer than the gap between most keystrokes. */
const TYPING_PAUSE = 200;
/** A text of more characters is set in smaller type. */
const LONG = 500;

const [count, progress, bar] = [part("span", "count"), part("label", "progress"), part("progress", "translated")];

export class TextTranslator {
  private readonly results: Results;
  private readonly attention: AttentionView;
  private readonly view = new ResultView((sentence, place) => this.setPicks(withPick(this.picks, sentence, place)));
  private readonly translating = new Latest(output, (error) => this.fail(error));
  private picks = recall("picks") ?? {};
  /** Gives what is known of the text that was last sent off. */
  private draft = (): Draft => [];
  /** The output is the whole translation of the text as it stands. */
  private isCurrent = false;

  constructor(
    private readonly picker: LanguagePicker,
    private readonly session: Session,
  ) {
    this.results = new Results(session);
    this.attention = new AttentionView(session);
    picker.onChange = (swapped) => {
      // A translation that is out of date, or missing, would take the user's text with it.
      if (swapped && this.isCurrent) replaceText(output.value);
      this.clear();
      this.translate();
    };
    onEdit(() => this.translate(TYPING_PAUSE));
    this.translate();
  }

  private translate(delay = 0): void {
    this.translating.cancel();
    this.setCurrent(false);
    output.classList.add("stale");
    if (isComposing()) return;

    const job = { text: input.value, ...this.picker.pair };
    const { length } = Array.from(job.text);
    const [used, limit] = [length, this.session.charLimit].map(formatNumber);
    count.textContent = length > 0 ? `${used} / ${limit}` : "";
    count.classList.toggle("far-from-limit", length < this.session.charLimit / 2);
    input.lang = job.source;
    part("section", "translator").classList.toggle("long", length > LONG);
    const isTooLong = length > this.session.charLimit;
    if (job.text.trim() && !isTooLong) {
      this.translating.run(
        (signal) => this.complete(job, signal),
        () => this.finish(job),
        delay,
      );
      return;
    }
    this.clear();
    if (isTooLong) showFailure(`The text has ${used} characters, and the limit is ${limit}. Translate it in parts.`);
    else hideFailure();
  }

  private async complete(job: Job, signal: AbortSignal): Promise<void> {
    const pieces = piecesOf(job.text, job.source);
    const texts = pieces.map(({ text }) => text);
    this.draft = () => draftOf(job, pieces, (text) => this.results.get(text, job), this.picks);
    output.lang = job.target;
    await this.results.complete(texts, job, signal, () => {
      const awaited = this.show().reduce((sum, part) => sum + (isAwaited(part) ? part.awaited.length : 0), 0);
      hideFailure();
      progress.hidden = false;
      bar.value = 1 - awaited / job.text.length;
      part("span", "percent").textContent = `${Math.floor(100 * bar.value)}%`;
    });
  }

  private finish(job: Job): void {
    hideFailure();
    this.keepPicksIn(this.show());
    this.setCurrent(true);
    this.attention.follow(job);
  }

  /** The sentences that did come stay. */
  private fail(error: unknown): void {
    this.show();
    this.setCurrent(false);
    this.attention.follow(undefined);
    showFailure(error, () => this.translate());
  }

  private clear(): void {
    this.draft = () => [];
    this.keepPicksIn(this.show());
    this.attention.follow(undefined);
  }

  private show(): Draft {
    const draft = this.draft();
    this.view.show(draft, output.classList.contains("stale"));
    output.classList.remove("stale");
    return draft;
  }

  private setCurrent(isCurrent: boolean): void {
    this.isCurrent = isCurrent;
    progress.hidden = true;
    allowCopying(isCurrent);
  }

  private setPicks(picks: Picks): void {
    this.picks = picks;
    const draft = this.draft();
    this.keepPicksIn(draft);
    this.view.show(draft);
    allowCopying(this.isCurrent);
  }

  /** The others serve an undo, but are not stored: they hold text that the user has deleted. */
  private keepPicksIn(draft: Draft): void {
    const keys = new Set(draft.filter(isSentence).map(({ key }) => key));
    keep("picks", Object.fromEntries(Object.entries(this.picks).filter(([key]) => keys.has(key))));
  }
}

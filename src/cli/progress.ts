import { SingleBar } from "cli-progress";
import { formatDuration, formatNumber } from "../base/wording.ts";
import type { TrainingProgress } from "../train/progress.ts";
import { say } from "./terminal.ts";

const SECONDS_BETWEEN_LINES = 15;
const BAR_WIDTH = 12;

/** Shows a run on standard error. */
export interface TrainingDisplay {
  onProgress(progress: TrainingProgress): void;
  onNotice(message: string): void;
  close(): void;
}

function figuresOf({ step, loss, tokensPerSecond, secondsLeft }: TrainingProgress): string[] {
  const speed = `${formatNumber(tokensPerSecond)} tokens/s`;
  return [`step ${formatNumber(step)}`, `loss ${loss.toFixed(3)}`, speed, `${formatDuration(secondsLeft)} left`];
}

const percentOf = ({ fraction }: TrainingProgress): string => `${Math.floor(100 * fraction)}%`;

/** A narrow terminal loses the bar first, then the step, and the time left last. */
export function barLine(progress: TrainingProgress, columns: number): string {
  const bar = "█".repeat(Math.round(BAR_WIDTH * progress.fraction)).padEnd(BAR_WIDTH, "░");
  const figures = figuresOf(progress);
  const short = figures.map((_, dropped) => [percentOf(progress), ...figures.slice(dropped)].join("  "));
  return [`${bar} ${short[0]}`, ...short].find((line) => line.length < columns) ?? percentOf(progress);
}

function barDisplay(): TrainingDisplay {
  // With `linewrap`, the terminal's own settings are left alone.
  const bar = new SingleBar({ format: "{line}", clearOnComplete: true, linewrap: true });
  return {
    onProgress(progress) {
      const payload = { line: barLine(progress, process.stderr.columns || 80) };
      if (bar.isActive) bar.update(progress.fraction, payload);
      else bar.start(1, progress.fraction, payload);
    },
    onNotice(message) {
      bar.stop(); // the next step draws it again, below the message
      say(message);
    },
    close: () => bar.stop(),
  };
}

function lineDisplay(): TrainingDisplay {
  let shownAt = -Infinity;
  return {
    onProgress(progress) {
      if (performance.now() - shownAt < 1000 * SECONDS_BETWEEN_LINES && progress.fraction < 1) return;
      shownAt = performance.now();
      say([percentOf(progress).padStart(4), ...figuresOf(progress)].join("  "));
    },
    onNotice: say,
    close() {},
  };
}

/** A bar on a terminal, and plain lines anywhere else. */
export function trainingDisplay(): TrainingDisplay {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? barDisplay() : lineDisplay();
}

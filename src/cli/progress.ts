import { SingleBar } from "cli-progress";
import type { TrainingProgress } from "../train/meter.ts";
import { formatDuration, formatNumber } from "../wording.ts";
import { say } from "./terminal.ts";

const SECONDS_BETWEEN_LINES = 15;

/** Shows a run on standard error. */
export interface TrainingDisplay {
  onProgress(progress: TrainingProgress): void;
  onNotice(message: string): void;
  close(): void;
}

function describe({ step, loss, tokensPerSecond, secondsLeft }: TrainingProgress): string {
  const speed = `${formatNumber(tokensPerSecond)} tokens/s`;
  return [`step ${formatNumber(step)}`, `loss ${loss.toFixed(3)}`, speed, `${formatDuration(secondsLeft)} left`].join(
    "  ",
  );
}

function barDisplay(): TrainingDisplay {
  const format = "{bar} {percentage}%  {figures}";
  // With `linewrap`, a long bar is cut to the terminal's width, and the terminal's own settings are left alone.
  const bar = new SingleBar({
    format,
    barsize: 12,
    barCompleteChar: "█",
    barIncompleteChar: "░",
    clearOnComplete: true,
    linewrap: true,
  });
  return {
    onProgress(progress) {
      const payload = { figures: describe(progress) };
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
      say(`${String(Math.floor(100 * progress.fraction)).padStart(3)}%  ${describe(progress)}`);
    },
    onNotice: say,
    close() {},
  };
}

/** A bar on a terminal, and plain lines anywhere else. */
export function trainingDisplay(): TrainingDisplay {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? barDisplay() : lineDisplay();
}

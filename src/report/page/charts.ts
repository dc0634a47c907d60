import uPlot from "uplot";
import { formatNumber } from "../../base/wording.ts";
import type { ReportData } from "../data.ts";
import { colour, element, onThemeChange, section } from "./dom.ts";
import { FORMATS, figuresOf } from "./figures.ts";

const HEIGHT = 190;
/** A curve with no more points than this shows each as a dot. */
const MOST_DOTS = 40;

const WHOLE_STEPS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((n) => n * 10 ** power)).flat();

interface Line {
  readonly label: string;
  /** Its name in style.css. */
  readonly colour: "training" | "validation" | "finished";
  readonly steps: number[];
  readonly values: (number | null)[];
  /** For the legend, in place of the last value. */
  readonly summary?: string;
}

interface Chart {
  readonly title: string;
  readonly lines: readonly Line[];
  readonly format: (value: number) => string;
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const tick = (value: number): string => (value > 0 && value < 1e-4 ? value.toExponential(1) : compact(value));

function axis(more: uPlot.Axis): uPlot.Axis {
  return {
    stroke: () => colour("muted"),
    grid: { stroke: () => colour("line"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map(tick),
    ...more,
  };
}

/** With no cursor on the chart, the legend shows what the tiles do: the last value, and its step if that is earlier. */
function seriesOf(line: Line, { format }: Chart, lastStep: number): uPlot.Series {
  const { label, colour: name, steps, values } = line;
  const written = (value: number | null | undefined): string => (typeof value === "number" ? format(value) : "–");
  const [step = lastStep] = steps.slice(-1);
  const { summary = written(values.at(-1)) + (step < lastStep ? ` at step ${formatNumber(step)}` : "") } = line;
  // A ring, since the last validation may lie at the same place.
  const points =
    name === "finished" ? { size: 13, width: 2.5, fill: "transparent" } : { size: 6, fill: () => colour(name) };
  return {
    label,
    stroke: () => colour(name),
    width: 1.75,
    points: { show: steps.length <= MOST_DOTS, ...points },
    value: (_plot, atCursor, _series, index) => (index === null ? summary : written(atCursor)),
  };
}

function moveCursor(plot: uPlot, event: KeyboardEvent): void {
  const [steps] = plot.data;
  const last = steps.length - 1;
  const at = plot.cursor.idx ?? last;
  const stride = Math.ceil(steps.length / 50);
  const index = { ArrowLeft: at - stride, ArrowRight: at + stride, Home: 0, End: last }[event.key];
  if (index === undefined) return;
  event.preventDefault();
  plot.setCursor({ left: plot.valToPos(steps[Math.max(0, Math.min(last, index))], "x"), top: 0 });
}

/** The lines over one list of steps, which spans the whole run so that all charts line up. */
function columnsOf(lines: readonly Line[], lastStep: number): uPlot.AlignedData {
  return uPlot.join([...lines.map(({ steps, values }): uPlot.AlignedData => [steps, values]), [[0, lastStep]]]);
}

function figureOf(chart: Chart, lastStep: number): HTMLElement {
  const { title, lines } = chart;
  const area = element("div", {
    tabindex: "0",
    role: "group",
    "aria-label": `${title}. The arrow keys move along it.`,
  });
  const options: uPlot.Options = {
    ...{ width: 300, height: HEIGHT, padding: [8, 14, 0, 0], cursor: { y: false } },
    scales: { x: { time: false }, y: { range: { min: { soft: 0, mode: 1 }, max: { pad: 0.05 } } } },
    axes: [axis({ size: 26, incrs: WHOLE_STEPS }), axis({ size: 54, space: 32 })],
    series: [
      { label: "Step", value: (plot, step) => formatNumber(step ?? plot.data[0].at(-1)) },
      ...lines.map((line) => seriesOf(line, chart, lastStep)),
    ],
  };
  const plot = new uPlot(options, columnsOf(lines, lastStep), area);
  new ResizeObserver(() => plot.setSize({ width: area.clientWidth, height: HEIGHT })).observe(area);
  onThemeChange(() => plot.redraw(false));
  area.addEventListener("keydown", (event) => moveCursor(plot, event));
  area.addEventListener("focus", () => area.querySelector(".u-legend")?.setAttribute("aria-live", "polite"));
  return element("figure", { class: "card" }, element("figcaption", {}, title), area);
}

export function charts(data: ReportData): HTMLElement {
  const { training, validation } = data.curves;
  const { steps: lastStep, final, tokensPerSecond } = figuresOf(data);
  const trained = (label: string, key: "loss" | "learningRate" | "tokensPerSecond"): Line => ({
    ...{ label, colour: "training" },
    ...{ steps: training.map(({ step }) => step), values: training.map((point) => point[key]) },
  });
  const validated = (key: "loss" | "bleu"): Line[] => [
    {
      ...{ label: "Validation", colour: "validation" },
      ...{ steps: validation.map(({ step }) => step), values: validation.map((point) => point[key]) },
    },
    { label: "Final model", colour: "finished", steps: final ? [lastStep] : [], values: [final?.[key] ?? null] },
  ];
  const speed = {
    ...trained("Target tokens a second", "tokensPerSecond"),
    summary: tokensPerSecond === undefined ? undefined : `${formatNumber(tokensPerSecond)} on average`,
  };
  const all: Chart[] = [
    { title: "Loss", lines: [trained("Training", "loss"), ...validated("loss")], format: FORMATS.loss },
    { title: "Greedy BLEU", lines: validated("bleu"), format: FORMATS.bleu },
    { title: "Learning rate", lines: [trained("Rate", "learningRate")], format: (rate) => rate.toExponential(2) },
    { title: "Speed", lines: [speed], format: formatNumber },
  ];
  const figures = all
    .map((chart) => ({ ...chart, lines: chart.lines.filter(({ steps }) => steps.length > 0) }))
    .filter(({ lines }) => lines.length > 0)
    .map((chart) => figureOf(chart, Math.max(1, lastStep)));
  const notes = [
    "The training loss includes label smoothing and dropout; the validation loss has neither.",
    final && "The final model is one checkpoint or the average of the last few, whichever validates best.",
    "Drag to zoom, and double-click to zoom out.",
  ];
  return section("Curves", notes.filter(Boolean).join(" "), element("div", { class: "charts" }, ...figures));
}

import { counted, formatDuration, formatNumber } from "../../base/wording.ts";
import type { ReportData, TextUsed } from "../data.ts";
import { choices, element } from "./dom.ts";
import { FORMATS, figuresOf } from "./figures.ts";

const RELOAD_SECONDS = 30;

const STATES = { training: "Training", stopped: "Stopped", finished: "Finished" };

/** Reloads the page whenever the reader has left it alone for a while. */
function reloadSwitch(): HTMLElement {
  const box = element("input", { type: "checkbox" });
  box.checked = choices.get("reload") !== "off";
  let timer: number | undefined;
  const wait = (): void => {
    clearTimeout(timer);
    if (box.checked) timer = window.setTimeout(() => location.reload(), 1000 * RELOAD_SECONDS);
  };
  box.addEventListener("change", () => choices.set("reload", box.checked ? "on" : "off"));
  for (const type of ["change", "keydown", "pointermove", "pointerdown", "wheel"]) addEventListener(type, wait);
  wait();
  return element("label", {}, box, ` Reload after ${RELOAD_SECONDS} idle seconds`);
}

function tile(label: string, value: string | undefined, scope?: string): HTMLElement | undefined {
  if (value === undefined) return undefined;
  const note = scope && element("dd", { class: "note" }, scope);
  return element("div", { class: "card" }, element("dt", {}, label), element("dd", { class: "figure" }, value), note);
}

function tilesOf(data: ReportData): (HTMLElement | undefined)[] {
  const { training, validation, seconds } = data.curves;
  const { steps, final, tokensPerSecond } = figuresOf(data);
  const [lastValidation, loss] = [validation.at(-1), training.at(-1)?.loss];
  const scores = final ?? lastValidation;
  const scored = final ? "final model" : `at step ${formatNumber(lastValidation?.step ?? 0)}`;
  return [
    tile("Steps", formatNumber(steps)),
    tile("Greedy BLEU", scores && FORMATS.bleu(scores.bleu), scored),
    // JSON has null for a loss that is not finite.
    tile("Validation loss", scores?.loss == null ? undefined : FORMATS.loss(scores.loss), scored),
    tile("Training loss", loss == null ? undefined : FORMATS.loss(loss), `at step ${formatNumber(steps)}`),
    tile("Time in steps", formatDuration(seconds)),
    tile("Tokens a second", tokensPerSecond === undefined ? undefined : formatNumber(tokensPerSecond), "on average"),
  ];
}

const named = ({ files, pairs }: TextUsed): string =>
  `${counted(pairs, "pair")}${files.length > 0 ? ` of ${new Intl.ListFormat("en").format(files)}` : ""}`;

function originOf({ corpus, validationText: held, from }: ReportData): string | undefined {
  if (!corpus) return undefined;
  const trained = `${from ? `Fine-tuned from ${from}` : "Trained"} on ${named(corpus)}`;
  return held?.pairs
    ? `${trained}, and validated on ${named(held)}${held.isHeldOut ? " held out" : ""}.`
    : `${trained}.`;
}

export function header(data: ReportData): HTMLElement {
  const { name, languages, parameters, device, status } = data;
  const facts = [languages && `${languages.source} → ${languages.target}`, counted(parameters, "parameter"), device];
  const origin = originOf(data);
  return element(
    "header",
    {},
    element(
      "div",
      { class: "title" },
      element("h1", { dir: "auto" }, name),
      element("span", { class: `state ${status.state}` }, STATES[status.state]),
    ),
    element("p", { class: "note" }, facts.filter(Boolean).join(" · ")),
    origin && element("p", { class: "origin" }, origin),
    status.state === "training" &&
      element("p", { class: "note" }, `As of ${new Date(status.writtenAt).toLocaleString()}. `, reloadSwitch()),
    element("dl", { class: "tiles" }, ...tilesOf(data)),
  );
}

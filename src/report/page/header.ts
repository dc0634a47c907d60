import { counted, formatDuration, formatNumber } from "../../base/wording.ts";
import type { ReportData } from "../data.ts";
import { choices, element } from "./dom.ts";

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

function figuresOf({ curves, status }: ReportData): Record<string, string | undefined> {
  const { training, targetTokens, seconds } = curves;
  const validation = (status.state === "finished" && status.validation) || curves.validation.at(-1);
  return {
    Steps: formatNumber(training.at(-1)?.step ?? 0),
    "Greedy BLEU": validation?.bleu?.toFixed(1),
    "Validation loss": validation?.loss?.toFixed(3),
    "Training loss": training.at(-1)?.loss?.toFixed(3),
    "Time in steps": formatDuration(seconds),
    "Tokens a second": seconds > 0 ? formatNumber(targetTokens / seconds) : undefined,
  };
}

export function header(data: ReportData): HTMLElement {
  const { name, languages, parameters, device, status } = data;
  const facts = [languages && `${languages.source} → ${languages.target}`, counted(parameters, "parameter"), device];
  const tiles = Object.entries(figuresOf(data)).map(
    ([label, value]) =>
      value !== undefined && element("div", { class: "card" }, element("dt", {}, label), element("dd", {}, value)),
  );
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
    status.state === "training" &&
      element("p", { class: "note" }, `As of ${new Date(status.writtenAt).toLocaleString()}. `, reloadSwitch()),
    element("dl", { class: "tiles" }, ...tiles),
  );
}

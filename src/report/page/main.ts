/** The script of report.html. It runs in a browser, on the data that the page holds. */
import { DATA_ID, type ReportData, type Sample } from "../data.ts";
import { attentionSection } from "./attention.ts";
import { charts } from "./charts.ts";
import { element, section } from "./dom.ts";
import { header } from "./header.ts";

const SAMPLE_NOTES = {
  validation: "From the validation text, with greedy search.",
  training: "With greedy search. This run has no validation text, so these are sentences that the model trains on.",
};

const entry = (term: string, text: string, kind?: string): HTMLElement[] => [
  element("dt", {}, term),
  element("dd", { dir: "auto", class: kind }, text),
];

const sampleCard = ({ source, output, reference }: Sample): HTMLElement =>
  element(
    "dl",
    { class: "card sample" },
    ...entry("Source", source),
    ...entry("Model", output, "output"),
    ...entry("Reference", reference),
  );

function settingsList(settings: object): HTMLElement {
  const entries = Object.entries(settings).map(([key, value]) => element("div", {}, ...entry(key, String(value))));
  return element(
    "details",
    {},
    element("summary", {}, "Settings"),
    element("dl", { class: "card settings" }, ...entries),
  );
}

const data: ReportData = JSON.parse(document.getElementById(DATA_ID)?.textContent ?? "");
const { name, samples, samplesFrom, settings } = data;
document.title = `${name} · Dragoman`;
document.body.append(
  element(
    "main",
    {},
    header(data),
    charts(data),
    attentionSection(samples),
    samples.length > 0 &&
      section(
        "Translations",
        SAMPLE_NOTES[samplesFrom],
        element("div", { class: "samples" }, ...samples.map(sampleCard)),
      ),
    settingsList(settings),
  ),
);

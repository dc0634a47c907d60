import type { AttentionKind, Sample, SampleAttention } from "../data.ts";
import { choices, element, onThemeChange, radio, section } from "./dom.ts";
import { type Labels, tableOf, thumbnailOf } from "./maps.ts";

interface Kind {
  readonly name: string;
  readonly meaning: string;
  labelsOf(attention: SampleAttention): Labels;
}

const KINDS: Record<AttentionKind, Kind> = {
  cross: {
    name: "Cross-attention",
    meaning: "To write a row's subword, the decoder looks at the columns of the source.",
    labelsOf: ({ sourcePieces, outputPieces }) => ({ queries: outputPieces, keys: sourcePieces }),
  },
  encoder: {
    name: "Encoder",
    meaning: "A row's subword of the source looks at the whole source.",
    labelsOf: ({ sourcePieces }) => ({ queries: sourcePieces, keys: sourcePieces }),
  },
  decoder: {
    name: "Decoder",
    meaning: "To write a row's subword, the decoder looks at what it has written so far.",
    labelsOf: ({ outputPieces }) => ({ queries: outputPieces, keys: ["(start)", ...outputPieces.slice(0, -1)] }),
  },
};
const KIND_NAMES = Object.keys(KINDS) as AttentionKind[];

/** The place in a list that the address names, from 0. */
function chosen(key: string, count: number, usual: number): number {
  const place = Number(choices.get(key)) - 1;
  return Number.isInteger(place) && place >= 0 && place < count ? place : usual;
}

/** Every layer and head, beside the chosen one in full. */
function mapsOf(attention: SampleAttention, kind: AttentionKind): HTMLElement[] {
  const layers = attention[kind];
  const labels = KINDS[kind].labelsOf(attention);
  const detail = element("figure", { class: "detail", tabindex: "0" });
  const first = { layer: chosen("layer", layers.length, layers.length - 1), head: chosen("head", layers[0].length, 0) };
  const nameOf = (layer: number, head: number): string => `Layer ${layer + 1}, head ${head + 1}`;
  function show(layer: number, head: number): void {
    const meaning = element("p", { class: "note" }, KINDS[kind].meaning);
    detail.replaceChildren(
      element("figcaption", {}, nameOf(layer, head), meaning),
      tableOf(layers[layer][head], labels),
    );
  }
  function buttonOf(map: string, layer: number, head: number): HTMLElement {
    const input = radio("head", layer === first.layer && head === first.head, () => {
      choices.set("layer", String(layer + 1));
      choices.set("head", String(head + 1));
      show(layer, head);
    });
    input.setAttribute("aria-label", nameOf(layer, head));
    return element("label", { title: nameOf(layer, head) }, input, thumbnailOf(map, labels));
  }
  const grid = element(
    "div",
    { class: "heads", role: "radiogroup", "aria-label": "Layer and head" },
    element("span", {}, "Head"),
    ...layers[0].map((_, head) => element("span", {}, String(head + 1))),
    ...layers.flatMap((heads, layer) => [
      element("span", {}, `Layer ${layer + 1}`),
      ...heads.map((map, head) => buttonOf(map, layer, head)),
    ]),
  );
  grid.style.setProperty("--heads", String(layers[0].length));
  show(first.layer, first.head);
  return [grid, detail];
}

export function attentionSection(samples: readonly Sample[]): HTMLElement | undefined {
  const mapped = samples.flatMap(({ source, attention }) => (attention ? [{ source, attention }] : []));
  if (mapped.length === 0) return undefined;
  const sentences = element(
    "select",
    { "aria-label": "Sentence", dir: "auto" },
    ...mapped.map(({ source }) => element("option", {}, source)),
  );
  sentences.selectedIndex = chosen("sentence", mapped.length, 0);
  // A recurrent decoder has no self-attention.
  const offered = KIND_NAMES.filter((kind) => mapped[0].attention[kind].length > 0);
  const kindNow = (): AttentionKind => offered.find((kind) => kind === choices.get("kind")) ?? "cross";
  const maps = element("div", { class: "maps" });
  const draw = (): void => maps.replaceChildren(...mapsOf(mapped[sentences.selectedIndex].attention, kindNow()));
  function choose(key: string, value: string): void {
    choices.set(key, value);
    draw();
  }
  sentences.addEventListener("change", () => choose("sentence", String(sentences.selectedIndex + 1)));
  const kinds = offered.map((kind) => {
    const { name } = KINDS[kind];
    return element(
      "label",
      {},
      radio("kind", kind === kindNow(), () => choose("kind", kind)),
      name,
    );
  });
  onThemeChange(draw);
  draw();
  const controls = element(
    "div",
    { class: "controls" },
    element("div", { class: "kinds", role: "radiogroup", "aria-label": "Kind of attention" }, ...kinds),
    sentences,
  );
  const note = "Where each head looks while the model makes its own translation, in per cent. Each row sums to 100.";
  return section("Attention", note, element("div", { class: "card" }, controls, maps));
}

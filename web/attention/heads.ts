import { type PackedMaps, packMap, unpackMap } from "../../src/model/packed-maps.ts";
import { element, radio } from "../../src/report/page/dom.ts";
import { type Labels, thumbnailOf } from "../../src/report/page/maps.ts";

/** Without `head`, the mean of the layer's heads. */
export interface Head {
  readonly layer: number;
  readonly head?: number;
}

export const nameOf = ({ layer, head }: Head): string =>
  `Layer ${layer + 1}, ${head === undefined ? "all heads" : `head ${head + 1}`}`;

/** One head's packed map, or the mean of a layer's. */
export function mapOf(layers: PackedMaps, { layer, head }: Head): string {
  if (head !== undefined) return layers[layer][head];
  const heads = layers[layer].map(unpackMap);
  return packMap(heads[0].map((_, i) => heads.reduce((sum, weights) => sum + weights[i], 0) / heads.length));
}

/** A small picture of every map, each a radio button. */
export function headPicker(
  layers: PackedMaps,
  labels: Labels,
  chosen: Head,
  choose: (head: Head) => void,
): HTMLElement {
  const columns = [undefined, ...layers[0].keys()];
  const heading = (text: string): HTMLElement => element("span", { "aria-hidden": "true" }, text);
  function pictureOf(head: Head): HTMLElement {
    const name = nameOf(head);
    const input = radio("head", name === nameOf(chosen), () => choose(head));
    input.ariaLabel = name;
    return element("label", { title: name }, input, thumbnailOf(mapOf(layers, head), labels));
  }
  const grid = element("div", { class: "heads", role: "radiogroup", "aria-label": "Layer and head" }, heading("Head"));
  grid.style.setProperty("--heads", String(columns.length));
  for (const head of columns) grid.append(heading(head === undefined ? "All" : String(head + 1)));
  for (const layer of layers.keys()) {
    grid.append(heading(`Layer ${layer + 1}`), ...columns.map((head) => pictureOf({ layer, head })));
  }
  return grid;
}

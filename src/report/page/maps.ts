/** One attention map, drawn small or in full. */
import { unpackMap } from "../../model/packed-maps.ts";
import { colour, element } from "./dom.ts";

export interface Labels {
  readonly queries: readonly string[];
  readonly keys: readonly string[];
}

/** The root keeps small weights in sight. */
const shadeOf = (weight: number): number => Math.sqrt(weight);

/** A pixel for each weight. */
export function thumbnailOf(map: string, { queries, keys }: Labels): HTMLCanvasElement {
  const canvas = element("canvas", { width: String(keys.length), height: String(queries.length) });
  const context = canvas.getContext("2d");
  if (!context) return canvas;
  context.fillStyle = colour("attention");
  for (const [i, weight] of unpackMap(map).entries()) {
    context.globalAlpha = shadeOf(weight);
    context.fillRect(i % keys.length, Math.floor(i / keys.length), 1, 1);
  }
  return canvas;
}

/** The mark for the start of a word is dimmed. */
function heading(scope: string, piece: string): HTMLElement {
  const space = piece.startsWith("▁") && element("span", { class: "space" }, "▁");
  return element("th", { scope }, element("bdi", {}, space, space ? piece.slice(1) : piece));
}

export function tableOf(map: string, { queries, keys }: Labels): HTMLTableElement {
  const weights = unpackMap(map);
  function cellOf(query: number, key: number): HTMLElement {
    const weight = weights[query * keys.length + key];
    const percent = Math.round(100 * weight);
    const attributes = {
      title: `${queries[query]} → ${keys[key]}: ${percent}%`,
      class: percent >= 50 ? "strong" : undefined,
    };
    const cell = element("td", attributes, percent >= 10 && String(percent));
    cell.style.setProperty("--shade", `${Math.round(100 * shadeOf(weight))}%`);
    return cell;
  }
  return element(
    "table",
    { class: "map" },
    element("tr", {}, element("td"), ...keys.map((piece) => heading("col", piece))),
    ...queries.map((piece, query) =>
      element("tr", {}, heading("row", piece), ...keys.map((_, key) => cellOf(query, key))),
    ),
  );
}

import { unpackMap } from "../../src/model/packed-maps.ts";
import { element, radio } from "../../src/report/page/dom.ts";
import type { Side } from "./kinds.ts";

/** Smaller weights get no line and no figure. */
const LEAST_WEIGHT = 0.05;

const MARKERS = new Map(Object.entries({ "<s>": "(start)", "</s>": "(end)", "▁": "(space)" }));

const spoken = (piece: string): string => MARKERS.get(piece) ?? piece.replace(/^▁/, "");
const percentOf = (weight: number): string => `${Math.round(100 * weight)}%`;

/** A subword that goes on from the one before gets a faint hyphen. */
function wordOf(piece: string, place: number, { pieces }: Side): HTMLElement {
  if (MARKERS.has(piece)) return element("bdi", { class: "marker", lang: "en" }, spoken(piece));
  const goesOn =
    /^\p{L}/u.test(piece) &&
    /[\p{L}\p{M}]$/u.test(pieces[place - 1] ?? "") &&
    pieces.some((each) => each.startsWith("▁"));
  return element("bdi", { class: goesOn ? "continued" : undefined }, spoken(piece));
}

function svg<Tag extends "svg" | "g" | "path">(
  tag: Tag,
  attributes: Record<string, string>,
): SVGElementTagNameMap[Tag] {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}

let diagrams = 0;

/** Two columns of subwords, with a line for each weight. Pointing at a query, or choosing it, picks out its lines. */
export class Links {
  readonly root: HTMLElement;
  private readonly inputs: HTMLInputElement[];
  private readonly keyRows: HTMLElement[];
  private readonly lines: SVGSVGElement;
  /** [queries][keys] */
  private weights: number[][] = [];
  private pointed?: number;

  constructor(
    private readonly queries: Side,
    private readonly keys: Side,
  ) {
    const group = `word-${diagrams++}`;
    this.inputs = queries.pieces.map(() => radio(group, false, () => this.point(undefined)));
    const queryRows = queries.pieces.map((piece, query) => {
      const row = element("label", {}, this.inputs[query], wordOf(piece, query, queries));
      for (const type of ["pointerenter", "focusin"]) row.addEventListener(type, () => this.point(query));
      for (const type of ["pointerleave", "focusout"]) row.addEventListener(type, () => this.point(undefined));
      return row;
    });
    this.keyRows = keys.pieces.map((piece, key) => element("div", {}, wordOf(piece, key, keys)));
    const rows = Math.max(queryRows.length, this.keyRows.length);
    this.lines = svg("svg", { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none", "aria-hidden": "true" });

    const label = { role: "radiogroup", "aria-label": queries.title };
    this.root = element(
      "div",
      { class: "links" },
      ...[queries.title, "", keys.title].map((title) => element("span", { class: "note" }, title)),
      element("div", { class: "queries", lang: queries.language, ...label }, ...queryRows),
      element("div", { class: "lines" }, this.lines),
      element("div", { class: "keys", lang: keys.language }, ...this.keyRows),
    );
    this.root.addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      for (const input of this.inputs) input.checked = false;
      this.point(undefined);
    });
  }

  /** Takes a packed map. A screen reader hears a query's largest weights in its name. */
  weigh(map: string): void {
    const [weights, { pieces }] = [unpackMap(map), this.keys];
    this.weights = this.inputs.map((_, query) => weights.slice(query * pieces.length, (query + 1) * pieces.length));
    for (const [query, row] of this.weights.entries()) {
      const largest = [...row.keys()].sort((a, b) => row[b] - row[a]).slice(0, 3);
      const named = largest.flatMap((key) => (row[key] > 0 ? `${spoken(pieces[key])} ${percentOf(row[key])}` : []));
      this.inputs[query].ariaLabel = `${spoken(this.queries.pieces[query])}: ${named.join(", ")}`;
    }
    this.lines.replaceChildren(...this.weights.map(linesOf));
    this.point(this.pointed);
  }

  private point(pointed: number | undefined): void {
    this.pointed = pointed;
    const shown = pointed ?? this.inputs.findIndex(({ checked }) => checked);
    for (const [query, input] of this.inputs.entries()) {
      for (const each of [input.parentElement, this.lines.children[query]])
        each?.classList.toggle("shown", query === shown);
    }
    for (const [key, row] of this.keyRows.entries()) {
      const weight = this.weights[shown]?.[key] ?? 0;
      row.style.setProperty("--shade", percentOf(weight));
      row.dataset.weight = weight < LEAST_WEIGHT ? "" : percentOf(weight);
    }
  }
}

/** The picture is 1 wide, and 1 high for each row. */
function linesOf(weights: readonly number[], query: number): SVGGElement {
  const group = svg("g", {});
  for (const [key, weight] of weights.entries()) {
    if (weight < LEAST_WEIGHT) continue;
    const [from, to] = [query + 0.5, key + 0.5];
    const d = `M0 ${from}C.5 ${from} .5 ${to} 1 ${to}`;
    group.append(svg("path", { d, opacity: String(0.1 + 0.9 * weight), "stroke-width": String(1 + 5 * weight) }));
  }
  return group;
}

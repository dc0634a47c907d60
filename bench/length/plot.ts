/** Seconds for one sentence of this length. */
export interface Cost {
  readonly length: number;
  /** softmax(Q K^T / sqrt(d_k)) V alone. */
  readonly attention: number;
  readonly layer: number;
}

const [WIDTH, HEIGHT] = [720, 380];
const [LEFT, RIGHT, TOP, BOTTOM] = [64, 690, 40, 330];

const STYLE = `
  text { font: 13px system-ui, sans-serif; fill: #444c5a }
  .grid { stroke: #e3e6ec }
  polyline { fill: none; stroke-width: 2 }
  .layer { stroke: #c2570c; color: #c2570c } .attention { stroke: #2563c9; color: #2563c9 }
  .square, .linear { stroke: #5b6577; stroke-width: 1.2; stroke-dasharray: 6 4 } .linear { stroke-dasharray: 1.5 3 }
  circle { fill: currentColor }`;

function duration(power: number): string {
  if (power >= 0) return `${10 ** power} s`;
  return power >= -3 ? `${10 ** (power + 3)} ms` : `${10 ** (power + 6)} µs`;
}

/** Both axes are logarithmic, so a power of the length is a straight line. */
export function plotOf(costs: readonly Cost[]): string {
  const [first, last] = [costs[0], costs[costs.length - 1]];
  const lines = [
    { kind: "layer", label: "Whole layer, measured", at: (cost: Cost) => cost.layer },
    { kind: "attention", label: "Self-attention alone, measured", at: (cost: Cost) => cost.attention },
    {
      kind: "linear",
      label: "n · d², through the layer's first point",
      at: (cost: Cost) => (first.layer * cost.length) / first.length,
    },
    {
      kind: "square",
      label: "n² · d, through self-attention's last point",
      at: (cost: Cost) => last.attention * (cost.length / last.length) ** 2,
    },
  ];
  const powers = lines.flatMap(({ at }) => costs.map((cost) => Math.log10(at(cost))));
  const [lowest, highest] = [Math.floor(Math.min(...powers)), Math.ceil(Math.max(...powers))];
  const x = (length: number): number =>
    Math.round(LEFT + ((RIGHT - LEFT) * Math.log(length / first.length)) / Math.log(last.length / first.length));
  const y = (seconds: number): number =>
    Math.round(BOTTOM - ((BOTTOM - TOP) * (Math.log10(seconds) - lowest)) / (highest - lowest));

  const across = Array.from({ length: highest - lowest + 1 }, (_, i) => {
    const level = y(10 ** (lowest + i));
    return `<path class="grid" d="M${LEFT} ${level}H${RIGHT}"/><text x="${LEFT - 8}" y="${level + 4}" text-anchor="end">${duration(lowest + i)}</text>`;
  });
  const down = costs.map(
    ({ length }) =>
      `<path class="grid" d="M${x(length)} ${TOP}V${BOTTOM}"/><text x="${x(length)}" y="${BOTTOM + 18}" text-anchor="middle">${length}</text>`,
  );
  const curves = lines.flatMap(({ kind, label, at }, i) => {
    const points = costs.map((cost) => [x(cost.length), y(at(cost))]);
    const level = BOTTOM - 76 + 20 * i;
    return [
      `<polyline class="${kind}" points="${points.join(" ")}"/>`,
      ...(i < 2 ? points.map(([cx, cy]) => `<circle class="${kind}" cx="${cx}" cy="${cy}" r="3"/>`) : []),
      `<polyline class="${kind}" points="375,${level} 403,${level}"/><text x="410" y="${level + 4}">${label}</text>`,
    ];
  });
  const title = "Time for one sentence in one encoder layer of the base model";
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" width="${WIDTH}" height="${HEIGHT}">`,
    `<title>${title}</title><style>${STYLE}</style>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" rx="8" fill="#fff"/>`,
    `<text x="${LEFT}" y="24">${title}</text>`,
    `<text x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 12}" text-anchor="middle">Length n, in tokens</text>`,
    ...[...across, ...down, ...curves],
    "</svg>\n",
  ].join("\n");
}

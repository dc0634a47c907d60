/** Attention weights as the report and the page hold them. */
import type { Maps } from "./attention-maps.ts";

/** By layer and head: [queries, keys] in base64, with a weight from 0 to 255 in each byte. */
export type PackedMaps = readonly (readonly string[])[];

export const packMap = (weights: ArrayLike<number>): string =>
  btoa(Array.from(weights, (weight) => String.fromCharCode(Math.round(255 * weight))).join(""));

export const unpackMap = (map: string): number[] => Array.from(atob(map), (byte) => byte.charCodeAt(0) / 255);

export const packMaps = (maps: Maps): PackedMaps => maps.map((heads) => heads.map(packMap));

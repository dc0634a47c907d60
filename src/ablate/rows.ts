/** From the user's choice of rows to the change that each one makes. */
import { DragomanError } from "../base/errors.ts";
import { validated } from "../base/validate.ts";
import { type Choices, choicesSchema, explicitSettings } from "../train/recipe/settings.ts";
import { BASE_ROW, type Base, type Change, type Row, TABLE_3 } from "./table3.ts";

/** Groups and rows of Table 3, such as ["A", "C1"], or one's own rows by name, such as { wide: { dFF: 4096 } }. */
export type RowChoice = readonly string[] | Readonly<Record<string, Choices>>;

/** A row's name is also its folder's. */
const ROW_NAME = /^[\p{L}\p{N}][\p{L}\p{N}_+=-]{0,63}$/u;

const COMMON_TO_ALL_ROWS = ["preset", "seed", "minutes", "validation"] as const;

/** The base row comes first, whatever the choice. `where` is what messages call the choice. */
export function chosenRows(choice: unknown, where: string): readonly Row[] {
  if (choice === undefined) return TABLE_3;
  if (typeof choice !== "object" || choice === null || Object.keys(choice).length === 0) {
    throw new DragomanError(
      `${where}: list rows of Table 3, or give each row's name and settings, as in "wide: { dFF: 4096 }".`,
    );
  }
  return Array.isArray(choice) ? papersRows(choice, where) : ownRows(choice, where);
}

function papersRows(names: readonly unknown[], where: string): Row[] {
  const wanted = names.flatMap((name) => {
    const given = String(name).trim().toLowerCase();
    const rows = TABLE_3.filter((row) =>
      [row.name, row.name.replace(/\d$/, "")].some((n) => n.toLowerCase() === given),
    );
    if (rows.length > 0) return rows;
    const known = TABLE_3.map((row) => row.name).join(", ");
    throw new DragomanError(
      `${where}: Table 3 has no row ${JSON.stringify(name)}. Name groups from A to E, or rows: ${known}.`,
    );
  });
  return TABLE_3.filter((row) => row === BASE_ROW || wanted.includes(row));
}

function ownRows(rows: object, where: string): Row[] {
  const taken = new Set([BASE_ROW.name]);
  const own = Object.entries(rows).map(([name, choices]): Row => {
    const place = `${where}, row ${JSON.stringify(name)}`;
    if (!ROW_NAME.test(name)) throw new DragomanError(`${place}: name it with up to 64 letters, digits, - and _.`);
    // Some file systems ignore case.
    if (taken.has(name.toLowerCase())) throw new DragomanError(`${place}: that name is taken. Give it another.`);
    taken.add(name.toLowerCase());
    const change = explicitSettings(validated(choicesSchema, choices, place));
    const common = COMMON_TO_ALL_ROWS.find((key) => key in change);
    if (common)
      throw new DragomanError(`${place}: "${common}" is the same for every row. Give it to the whole ablation.`);
    return { name, changeFrom: (base) => ({ ...change, ...headWidths(base, change, place) }) };
  });
  return [{ name: BASE_ROW.name, changeFrom: BASE_ROW.changeFrom }, ...own];
}

/** As in `train`, the heads share d_model between them, unless their widths are given or the base has its own. */
function headWidths(base: Base, change: Change, place: string): Change {
  const { dModel, heads } = { ...base, ...change };
  const following = (["dK", "dV"] as const).filter((key) => !(key in change) && base[key] * base.heads === base.dModel);
  if (following.length > 0 && dModel % heads !== 0) {
    throw new DragomanError(
      `${place}: ${heads} heads cannot share a dModel of ${dModel}. Change either, or set dK and dV.`,
    );
  }
  return Object.fromEntries(following.map((key) => [key, dModel / heads]));
}

/** Only the settings that really differ from the base's. */
export function changeOf(row: Row, base: Base): Change {
  const entries = Object.entries(row.changeFrom(base));
  return Object.fromEntries(entries.filter(([key, value]) => value !== base[key as keyof Base]));
}

/** "heads 2, dK 64, dV 64" */
export function describeChange(change: object): string {
  const shown = (value: unknown): unknown =>
    typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(3)) : value;
  return Object.entries(change)
    .map(([key, value]) => `${key} ${shown(value)}`)
    .join(", ");
}

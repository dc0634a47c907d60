/** A byte order mark is dropped. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

export const parseJson = (bytes: Uint8Array): unknown => JSON.parse(utf8.decode(bytes));

export function isObject(value: unknown): value is Readonly<Record<string, unknown>> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The keys of a JSON object from pieces to ids, by id. Throws unless the ids are 0, 1, 2, ... in some order. */
export function namesById(ids: unknown): string[] {
  if (!isObject(ids)) throw new Error("it does not give pieces their ids");
  const keys = Object.keys(ids);
  const names = new Array<string>(keys.length);
  for (const name of keys) {
    const id = ids[name];
    if (typeof id !== "number" || !Number.isInteger(id) || id < 0 || id >= keys.length) {
      throw new Error(`the id of ${quoted(name)} is not a whole number from 0 to ${keys.length - 1}`);
    }
    if (names[id] !== undefined) throw new Error(`${quoted(names[id])} and ${quoted(name)} have the same id`);
    names[id] = name;
  }
  return names;
}

/** Not through an object, where "__proto__" would be lost and pieces that are numbers would come first. */
export function idsAsJson(names: readonly string[]): string {
  return `{\n${names.map((name, id) => `  ${JSON.stringify(name)}: ${id}`).join(",\n")}\n}\n`;
}

const quoted = (name: string): string => JSON.stringify(name.slice(0, 40));

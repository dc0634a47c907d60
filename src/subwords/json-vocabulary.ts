/** A byte order mark is dropped. */
const utf8 = new TextDecoder("utf-8", { fatal: true });

/** All up to a key's end, then its colon. */
const UP_TO_COLON = /([^"]*"[^"\\]*(?:\\.[^"\\]*)*"\s*):/gy;

export const textOf = (bytes: Uint8Array): string => utf8.decode(bytes);

/**
 * The keys and values of a flat JSON object, in turn. Parsed as a list, 50,000 of them take half as long as they would
 * as an object, and a key that is given twice can be noticed.
 */
export function keysAndValuesOf(json: string): unknown[] {
  const object = json.trim();
  if (!object.startsWith("{") || !object.endsWith("}")) throw new Error("it is not a whole JSON object");
  try {
    return JSON.parse(`[${object.slice(1, -1).replace(UP_TO_COLON, "$1,")}]`);
  } catch {
    // So that the complaint is about the file as it stands.
    return Object.entries(JSON.parse(json)).flat();
  }
}

/** From pieces and their ids, in turn. Throws unless the ids are 0, 1, 2, ... in some order. */
export function namesById(namesAndIds: readonly unknown[]): string[] {
  const names = new Array<string>(Math.ceil(namesAndIds.length / 2));
  for (let i = 0; i < namesAndIds.length; i += 2) {
    const name = namesAndIds[i];
    const id = namesAndIds[i + 1];
    if (typeof name !== "string") throw new Error("it does not give pieces their ids");
    if (typeof id !== "number" || !Number.isInteger(id) || id < 0 || id >= names.length) {
      throw new Error(`the id of ${quoted(name)} is not a whole number from 0 to ${names.length - 1}`);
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

export const quoted = (name: string): string => JSON.stringify(name.slice(0, 40));

import { expect, it } from "vitest";
import { WorkerClient } from "./client.ts";
import { TermShelf } from "./term-lists.ts";

/** A client whose workers answer with the terms that they hold, and count the lists that they are sent. */
async function echoing() {
  const state = { sent: 0, kill: () => {} };
  const client = await WorkerClient.load(
    (onMessage, onEnd) => {
      const shelf = new TermShelf();
      state.kill = () => onEnd(undefined);
      function postMessage({ id, kind, list, terms, texts }) {
        if (kind !== "terms")
          return onMessage({ id, kind: "answer", answer: texts?.map(() => shelf.optionsOf(terms)) });
        shelf.set(id, structuredClone(list));
        if (list) state.sent++;
      }
      return { port: { postMessage }, hold() {}, async stop() {} };
    },
    [undefined],
    {},
  );
  return { state, client, held: async (options) => (await client.translate(0, ["a"], options))[0] };
}

it("sends a list once for all calls and parts, and again to a new worker", async () => {
  const { state, client, held } = await echoing();
  const options = { glossary: { dog: "Hund" }, doNotTranslate: Object.freeze(["Tom"]) };
  const expected = { glossary: new Map([["dog", "Hund"]]), doNotTranslate: ["Tom"] };
  await client.translate(0, new Array(20_000).fill("a"), options);
  expect([await held({ ...options }), await held({}), state.sent]).toEqual([expected, {}, 2]);
  state.kill();
  expect([await held(options), state.sent]).toEqual([expected, 4]);
});

it("sees each change that a caller makes between calls, even before it freezes the list", async () => {
  const { held } = await echoing();
  const [object, map, list] = [{ dog: "Hund" }, new Map([["dog", "Hund"]]), ["Tom"]];
  Object.freeze(map);
  for (const change of [
    () => {},
    () => [Object.assign(object, { dog: "Köter" }), map.set("dog", "Köter"), list.fill("Ann")],
    () => [Object.assign(object, { cat: "Mieze" }), map.set("cat", "Mieze"), list.push("Bob")],
    () => [delete object.dog, map.delete("dog"), list.shift(), Object.freeze(object), Object.freeze(list)],
  ]) {
    change();
    expect(await held({ glossary: object, doNotTranslate: list })).toEqual({ glossary: map, doNotTranslate: list });
    expect(await held({ glossary: map })).toEqual({ glossary: map });
  }
});

it.each([
  [{ glossary: "terms.csv" }, /"glossary" must be an object .* not a file's name/],
  [{ glossary: [["dog", "Hund"]] }, /must be an object .* or a Map/],
  [{ glossary: new Set(["dog"]) }, /must be an object/],
  [{ glossary: null }, /must be an object/],
  [{ glossary: new Map([[1, "eins"]]) }, /every key/],
  [{ glossary: { dog: 1 } }, /"glossary.dog" must be a string/],
  [{ doNotTranslate: "Tom" }, /must be a list of terms/],
  [{ doNotTranslate: ["Tom", " "] }, /"doNotTranslate.1" must hold more than spaces/],
])("refuses the terms %#", async (options, message) => {
  await expect((await echoing()).held(options)).rejects.toThrow(message);
});

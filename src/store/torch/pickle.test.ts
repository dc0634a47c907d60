import fc from "fast-check";
import { expect, it } from "vitest";
import { Unpickler } from "./pickle.ts";
import { asStateDict, TORCH_WORLD } from "./state-dict.ts";

const load = (pickle) => new Unpickler(Buffer.from(pickle, "latin1"), TORCH_WORLD).load();

const numbers = (values) =>
  `(${values.map((n) => `J${Buffer.from(Int32Array.of(n).buffer).toString("latin1")}`).join("")}t`;

/** {"w": a view of a storage of 12 floats} */
const viewPickle = (offset, shape, strides) =>
  "\x80\x02}\x8c\x01wctorch._utils\n_rebuild_tensor_v2\n((\x8c\x07storagectorch\nFloatStorage\n\x8c\x010\x8c\x03cpuK\x0ctQ" +
  `K${String.fromCharCode(offset)}${numbers(shape)}${numbers(strides)}\x89tRs.`;

it("reads protocol 4, with its frames and its memo", () => {
  const pickle = "\x80\x04\x95\0\0\0\0\0\0\0\0]\x94(\x8c\x01a\x94h\x01J\xfe\xff\xff\xff\x8a\x02\0\x01N\x88\x86e.";
  expect(load(pickle)).toEqual(["a", "a", -2, 256, [null, true]]);
});

it("keeps strides only where the elements are not row after row", () => {
  expect(asStateDict(load(viewPickle(6, [2, 3], [3, 1]))).get("w")).toMatchObject({ offset: 6, strides: undefined });
  expect(asStateDict(load(viewPickle(0, [2, 3], [1, 2]))).get("w")).toMatchObject({ strides: [1, 2] });
});

it.each([
  [7, [2, 3], [3, 1], /beyond its storage/],
  [0, [2, 3], [10, 1], /beyond its storage/],
  [0, [9999, 9999], [0, 0], /beyond its storage/],
  [6, [2, 3], [-3, 1], /not described/],
  [0, [2, 3], [1], /not described/],
])("refuses a view at %i of shape %j with strides %j", (offset, shape, strides, message) => {
  expect(() => load(viewPickle(offset, shape, strides))).toThrow(message);
});

it.each(["cbuiltins\nprint\n)R.", "\x8c\x08builtins\x8c\x05print\x93.", "cconstructor\nname\n."])(
  "finds no function but its own: %j",
  (pickle) => expect(() => load(pickle)).toThrow(/only tensors/),
);

it("meets any run of opcodes with a plain refusal or a value", () => {
  const names = ["collections\nOrderedDict", "torch._utils\n_rebuild_tensor_v2", "torch\nHalfStorage"];
  const opcodes = [..."(N)]}taesuQRb\x85\x86\x87\x93\x94", "K\x01", "h\0", "q\0", "\x8c\x01a", "X\xff\xff\xff\xff"];
  const programs = fc.array(fc.constantFrom(...opcodes, ...names.map((name) => `c${name}\n`)), { maxLength: 12 });
  const property = fc.property(programs, (program) => {
    try {
      asStateDict(load(`((N]}${program.join("")}.`));
    } catch (error) {
      expect(error.constructor).toBe(Error);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

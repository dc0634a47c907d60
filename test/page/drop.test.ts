import { expect, test, vi } from "vitest";

vi.mock("../../web/dom.ts", () => ({ part: () => new EventTarget() }));

test("all files that are dropped while the model loads wait for it", async () => {
  const page = new EventTarget();
  vi.stubGlobal("addEventListener", page.addEventListener.bind(page));
  const { onFiles } = await import("../../web/file/drop.ts");
  vi.unstubAllGlobals();
  const files = ["a.md", "b.md"].map((name) => new File([], name));
  for (const file of files) {
    page.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { types: ["Files"], files: [file] } }));
  }
  const taken = [];
  onFiles([".md"], (given) => taken.push(...given.map(({ name }) => name)));
  expect(taken).toEqual(["a.md", "b.md"]);
});

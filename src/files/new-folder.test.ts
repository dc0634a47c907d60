import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratchFolder } from "../../test/support/folders.ts";
import { createFolder } from "./new-folder.ts";

const writing = (text: string) => async (folder: string) => {
  for (const name of ["a", "b", text]) writeFileSync(join(folder, name), text);
};

it.each(["out.unfinished", "out/.unfinished"])(
  "leaves a user's %s alone, whether it succeeds or fails",
  async (name) => {
    const parent = scratchFolder();
    const [out, notes] = [join(parent, "out"), join(parent, name, "notes.txt")];
    mkdirSync(join(parent, name), { recursive: true });
    writeFileSync(notes, "mine");
    const before = readdirSync(parent, { recursive: true });
    await expect(createFolder(out, () => Promise.reject(new Error("no")))).rejects.toThrow("no");
    expect(readdirSync(parent, { recursive: true })).toEqual(before);
    await createFolder(out, writing("x"));
    expect([notes, join(out, "a")].map((path) => readFileSync(path, "utf8"))).toEqual(["mine", "x"]);
  },
);

it.each(["a new", "an empty"])("lets one of several writers to %s folder win, whole", async (kind) => {
  const parent = scratchFolder();
  const out = join(parent, "out");
  if (kind === "an empty") mkdirSync(out);
  const texts = ["x", "y", "z"];
  const outcomes = await Promise.allSettled(texts.map((text) => createFolder(out, writing(text))));
  const winners = texts.filter((_, i) => outcomes[i].status === "fulfilled");
  expect(winners).toHaveLength(1);
  for (const { reason } of outcomes) if (reason) expect(reason.message).toContain(`${out} already holds`);
  expect([readdirSync(parent), readdirSync(out).sort()]).toEqual([["out"], ["a", "b", ...winners]]);
  for (const name of ["a", "b"]) expect(readFileSync(join(out, name), "utf8")).toBe(winners[0]);
});

it("does not overwrite what came into the folder meanwhile", async () => {
  const out = scratchFolder();
  const late = createFolder(out, async (folder) => {
    await createFolder(out, writing("x"));
    await writing("y")(folder);
  });
  await expect(late).rejects.toThrow("already holds a");
  expect(readdirSync(out).sort()).toEqual(["a", "b", "x"]);
});

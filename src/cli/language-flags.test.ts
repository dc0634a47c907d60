import { Command } from "commander";
import { expect, it } from "vitest";
import { withLanguageFlags } from "./language-flags.ts";

it("lets a script override its own --target, as it can any other flag", () => {
  const command = withLanguageFlags(new Command().exitOverride());
  expect(command.parse(["--target", "fr", "--target", "de"], { from: "user" }).opts()).toEqual({ target: "de" });
});

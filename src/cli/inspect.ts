import { Command } from "commander";
import { DragomanError } from "../errors.ts";

export function inspectCommand(): Command {
  return new Command("inspect").action(() => {
    throw new DragomanError("This command is not built yet.");
  });
}

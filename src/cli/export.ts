import { Command } from "commander";
import { DragomanError } from "../errors.ts";

export function exportCommand(): Command {
  return new Command("export").action(() => {
    throw new DragomanError("This command is not built yet.");
  });
}

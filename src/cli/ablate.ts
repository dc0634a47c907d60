import { Command } from "commander";
import { DragomanError } from "../errors.ts";

export function ablateCommand(): Command {
  return new Command("ablate").action(() => {
    throw new DragomanError("This command is not built yet.");
  });
}

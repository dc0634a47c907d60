import { Command } from "commander";
import { DragomanError } from "../errors.ts";

export function serveCommand(): Command {
  return new Command("serve").action(() => {
    throw new DragomanError("This command is not built yet.");
  });
}

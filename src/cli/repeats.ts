import type { Command } from "commander";
import { say } from "./terminal.ts";

/**
 * Where a flag takes one value, its last one holds, since scripts override their own defaults that way. This says so.
 * A flag whose values add up, to a list or with commas, loses none.
 */
export function warnOfRepeats(command: Command): Command {
  for (const option of command.options.filter(({ required }) => required)) {
    let earlier: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      const held: unknown = command.getOptionValue(option.attributeName());
      const addsUp = typeof held === "object" || String(held).endsWith(`${earlier},${value}`);
      // The values are not shown, because one may be a key.
      if (!addsUp && earlier !== undefined && earlier !== value) {
        say(`warning: ${option.long} takes one value, and was given again. The last one holds.`);
      }
      earlier = value;
    });
  }
  return command;
}

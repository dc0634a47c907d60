#!/usr/bin/env node
import { Command } from "commander";
import { codeOf, DragomanError } from "../errors.ts";
import { VERSION } from "../version.ts";
import { doctorCommand } from "./doctor.ts";
import { evaluateCommand, scoreCommand } from "./score.ts";
import { say } from "./terminal.ts";
import { trainCommand } from "./train.ts";
import { tokenizeCommand, translateCommand } from "./translate.ts";

// A reader such as `head` may stop early, which is no fault.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") say(`error: Standard output could not be written: ${error.message}.`);
  process.exit(codeOf(error) === "EPIPE" ? 0 : 1);
});
// A run must still be able to save when the terminal or pipe that showed its progress is gone.
process.stderr.on("error", () => {});

const program = new Command("dragoman").description("Transformer machine translation.").version(VERSION);
for (const command of [trainCommand, translateCommand, evaluateCommand, scoreCommand, tokenizeCommand, doctorCommand]) {
  program.addCommand(command());
}

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof DragomanError)) throw error;
  say(`error: ${error.message}`);
  process.exitCode = 1;
}

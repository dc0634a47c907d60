#!/usr/bin/env node
import { Command } from "commander";
import { codeOf, DragomanError } from "../errors.ts";
import { VERSION } from "../version.ts";
import { ablateCommand } from "./ablate.ts";
import { doctorCommand } from "./doctor.ts";
import { exportCommand } from "./export.ts";
import { inspectCommand } from "./inspect.ts";
import { evaluateCommand, scoreCommand } from "./score.ts";
import { serveCommand } from "./serve.ts";
import { say } from "./terminal.ts";
import { tokenizeCommand } from "./tokenize.ts";
import { trainCommand } from "./train.ts";
import { translateCommand } from "./translate.ts";

// A reader such as `head` may stop early, which is no fault.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") say(`error: Standard output could not be written: ${error.message}.`);
  process.exit(codeOf(error) === "EPIPE" ? 0 : 1);
});
// A run must still be able to save when the terminal or pipe that showed its progress is gone.
process.stderr.on("error", () => {});

const program = new Command("dragoman").description("Transformer machine translation.").version(VERSION);
const commands = [
  ...[trainCommand, translateCommand, evaluateCommand, scoreCommand, inspectCommand],
  ...[tokenizeCommand, exportCommand, ablateCommand, serveCommand, doctorCommand],
];
for (const command of commands) program.addCommand(command());

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof DragomanError)) throw error;
  say(`error: ${error.message}`);
  process.exitCode = 1;
}

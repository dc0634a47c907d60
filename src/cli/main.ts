#!/usr/bin/env node
import type { Command } from "commander";
import { DragomanError } from "../base/errors.ts";
import { VERSION } from "../base/version.ts";
import { startThreadEarly } from "../worker/node-thread.ts";
import { warnOfRepeats } from "./repeats.ts";
import { failToPrint, print, say } from "./terminal.ts";

process.stdout.on("error", failToPrint);
// A run must still be able to save when the terminal or pipe that showed its progress is gone.
process.stderr.on("error", () => {});

/** Only the command that is named is loaded: all of them would add a quarter of a second to every start. */
const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  train: async () => (await import("./train.ts")).trainCommand(),
  distill: async () => (await import("./distill.ts")).distillCommand(),
  translate: async () => (await import("./translate.ts")).translateCommand(),
  localize: async () => (await import("./localize.ts")).localizeCommand(),
  evaluate: async () => (await import("./score.ts")).evaluateCommand(),
  score: async () => (await import("./score.ts")).scoreCommand(),
  rescore: async () => (await import("./rescore.ts")).rescoreCommand(),
  inspect: async () => (await import("./inspect.ts")).inspectCommand(),
  tokenize: async () => (await import("./tokenize.ts")).tokenizeCommand(),
  models: async () => (await import("./models.ts")).modelsCommand(),
  shortlist: async () => (await import("./shortlist.ts")).shortlistCommand(),
  export: async () => (await import("./export.ts")).exportCommand(),
  ablate: async () => (await import("./ablate.ts")).ablateCommand(),
  serve: async () => (await import("./serve.ts")).serveCommand(),
  doctor: async () => (await import("./doctor.ts")).doctorCommand(),
};

const named = process.argv[2];
if (named === "translate") startThreadEarly();

const program = new (await import("commander")).Command("dragoman")
  .description("Transformer machine translation.")
  .version(VERSION);
for (const load of Object.hasOwn(COMMANDS, named) ? [COMMANDS[named]] : Object.values(COMMANDS)) {
  program.addCommand(warnOfRepeats(await load()));
}
for (const command of [program, ...program.commands]) command.configureOutput({ writeOut: print });

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof DragomanError)) throw error;
  say(`error: ${error.message}`);
  process.exitCode = 1;
}

import { once } from "node:events";
import { Command, Option } from "commander";
import { DEFAULTS, type ServeOptions } from "../serve/options.ts";
import { addingUp, encodingOption, modelOption, number, withDeviceFlags, withShortlistFlags } from "./flags.ts";
import { withLanguageFlags } from "./language-flags.ts";
import { abortOnSignal } from "./signals.ts";
import { say } from "./terminal.ts";

interface ServeFlags extends Omit<ServeOptions, "models" | "glossary"> {
  readonly model?: readonly string[];
  readonly glossary?: readonly string[];
}

async function serveUntilSignal({ model: models, glossary: glossaryFiles, ...flags }: ServeFlags): Promise<void> {
  const signal = abortOnSignal();
  const { startServer } = await import("../serve/start.ts");
  const doNotTranslate =
    flags.doNotTranslate &&
    (await (await import("./terms.ts")).readTerms(flags.doNotTranslate, { encoding: flags.encoding, onNotice: say }));
  const options = { ...flags, models, glossaryFiles, doNotTranslate, signal, onNotice: say };
  const server = await startServer(options, { ownsProcess: true }).catch((error: unknown) => {
    if (error !== signal.reason) throw error;
  });
  if (!server) return;
  if (flags.device === "auto") say(`Device: ${server.device}.`);
  say(`Listening on ${server.url}`);
  if (!signal.aborted) await once(signal, "abort");
  say("Finishing the requests in flight.");
  await server.close();
  process.exitCode = 0; // a signal is how a server is meant to end
}

export function serveCommand(): Command {
  const command = new Command("serve")
    .description("serve one or more models over HTTP, in LibreTranslate's protocol")
    .addOption(modelOption().argParser(addingUp))
    .option("--host <address>", "where to listen; 0.0.0.0 lets other machines in", DEFAULTS.host)
    .option("--port <n>", "0 picks a free one", number, DEFAULTS.port)
    .addOption(new Option("--api-key <key>", "a key that clients must send").env("DRAGOMAN_API_KEY"))
    .option("--cors <origin>", 'an origin whose pages may read replies, or "*"; may be repeated', addingUp)
    .option("--beam <n>", "beam size; 1 is greedy (default: the model's own)", number)
    .option("--glossary <file>", "terms and the translations that they must get; may be repeated", addingUp)
    .option("--do-not-translate <file>", "terms that come through unchanged, one a line; may be repeated", addingUp)
    .addOption(encodingOption())
    .option("--protect <regex>", "placeholders that come through unchanged; may be repeated", addingUp)
    .option("--char-limit <n>", "most characters in a text", number, DEFAULTS.charLimit)
    .option("--batch-limit <n>", "most texts in a request", number, DEFAULTS.batchLimit)
    .option("--body-limit <bytes>", "most bytes in a request", number, DEFAULTS.bodyLimit)
    .option("--file-limit <bytes>", "most bytes in a file; 0 turns files off", number, DEFAULTS.fileLimit)
    .option("--queue-limit <n>", "most requests in flight; any more get 429", number, DEFAULTS.queueLimit)
    .addHelpText("after", "\nRepeat --model to serve several. Two that share a language are chained.");
  return withDeviceFlags(withShortlistFlags(withLanguageFlags(command))).action(serveUntilSignal);
}

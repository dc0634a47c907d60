import { Command } from "commander";
import { formatNumber } from "../base/wording.ts";
import { rescore } from "../translate/rescore.ts";
import { withDeviceFlags } from "./flags.ts";
import { JobProgress } from "./job-progress.ts";
import { languagesToPickBy, type PairFlags, withCorpusArgument } from "./pair-flags.ts";
import { printLines, say } from "./terminal.ts";
import { loadTranslator, withModelFlags } from "./translator-flags.ts";

async function rescoreCorpus(named: string, given: PairFlags & { readonly json?: boolean }): Promise<void> {
  const corpus = named === "-" ? "/dev/stdin" : named;
  const flags = { ...(await languagesToPickBy(corpus, given)), ...given };
  const { source, target, pair, format, encoding, columns, delimiter, json } = flags;
  const translator = await loadTranslator({ ...flags, shortlist: false });
  const progress = new JobProgress();
  try {
    if (flags.device === "auto") say(`Device: ${translator.device}.`);
    const options = { source, target, pair, format, encoding, columns, delimiter, onNotice: progress.say };
    const onProgress = process.stdout.isTTY ? undefined : progress.show.bind(progress, corpus, "pairs");
    let done = 0;
    for await (const scored of rescore(translator, corpus, { ...options, onProgress })) {
      done++;
      if (scored.cut) {
        progress.say(`warning: pair ${formatNumber(done)} is too long for the model, so only its beginning counts.`);
      }
      await printLines([json ? JSON.stringify(scored) : scored.score.toFixed(6)]);
    }
  } finally {
    progress.clear();
    await translator.dispose();
  }
}

export function rescoreCommand(): Command {
  return withCorpusArgument(withDeviceFlags(withModelFlags(new Command("rescore"))))
    .description("print each pair's score by a model: the mean log-probability of the target's tokens")
    .option("--json", "print one object for each pair, with its text and its number of tokens")
    .action(rescoreCorpus);
}

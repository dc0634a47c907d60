/** The page of `dragoman serve`. */
import type { PackedAttention } from "../src/serve/attention.ts";
import type { FrontendSettings } from "../src/serve/replies.ts";
import { ask } from "./ask.ts";
import { uploads } from "./file/upload.ts";
import { askForKey, withKey } from "./key.ts";
import { ALTERNATIVES, type Language, type Pair, type Result, type Session } from "./provider.ts";
import { start } from "./start.ts";

interface ListReply {
  readonly translatedText: string[];
  readonly sentences: Result["sentences"][];
  readonly warnings?: Result["warnings"][];
}

function post<Reply>(fields: object, { source, target }: Pair, signal: AbortSignal): Promise<Reply> {
  return withKey((key) => {
    const body = JSON.stringify({ ...fields, source, target, api_key: key });
    return ask("translate", { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
  });
}

async function open(): Promise<Session> {
  const settings = await ask<FrontendSettings>("frontend/settings");
  const { charLimit, batchLimit, keyRequired, bundledModel } = settings;
  if (keyRequired) askForKey();
  return {
    ...{ charLimit, batchLimit },
    hasSmallModel: bundledModel,
    files: settings.filesTranslation ? uploads(settings) : undefined,
    async translate(q, pair, signal) {
      const reply = await post<ListReply>({ q, alternatives: ALTERNATIVES, sentences: true }, pair, signal);
      const { translatedText, sentences, warnings } = reply;
      return translatedText.map((text, i) => ({ text, sentences: sentences[i], warnings: warnings?.[i] ?? [] }));
    },
    async attend(job, signal) {
      return (await post<{ attention: PackedAttention[] }>({ q: job.text, attention: true }, job, signal)).attention;
    },
  };
}

start({ staysOnDevice: false, languages: () => ask<Language[]>("languages"), open });

/** A user's program. It is type-checked against the installed package, and run beside it. */
import { bleu, type TrainResult, Translator, train } from "dragoman";

const { model }: TrainResult = await train({ corpus: "pairs.tsv", out: "by-library", steps: 3, batchTokens: 64 });
const own = await Translator.load(model);
const bundled = await Translator.load();
const [{ text }] = await bundled.translate(["Where is the station?"]);
const { score } = bleu([text], ["Wo ist der Bahnhof?"]);
console.log(JSON.stringify({ device: own.device, score, own: await own.translate("A dog.", { maxLength: 4 }) }));
await Promise.all([own.dispose(), bundled.dispose()]);

/** How often `source=auto` is right about each side of an English-German corpus, on a server with both directions. */
import { readAllPairs } from "../../src/corpus/corpus.ts";
import { Detector } from "../../src/serve/detect.ts";

const LEAST_SHARE = 0.99;
const SIDES = ["en", "de"];

const pairs = await readAllPairs(process.argv[2], { languages: { source: "en", target: "de" } });
for (const [side, language] of SIDES.entries()) {
  for (const target of SIDES) {
    const detector = new Detector([...SIDES.filter((source) => source !== target), target]);
    const right = pairs.filter((pair) => detector.sourceOf(pair[side], "text", target).language === language).length;
    console.log(`Text in ${language}, with ${target} as the target: ${right} of ${pairs.length} right.`);
    if (right < LEAST_SHARE * pairs.length) process.exitCode = 1;
  }
}

/** Reads a termbase: TBX of 2008 (`martif`) or of 2019 (`tbx`), with its data categories as types or as elements. */
import type { TextFile } from "../files/lines.ts";
import { closeness, languageCalled } from "../languages/labels.ts";
import type { Languages } from "../languages/language.ts";
import { pairFlag } from "../languages/pair.ts";
import { listed, tooManyLanguages } from "./header.ts";
import type { CorpusOptions } from "./options.ts";
import { normalPair, type Pair, type PairBatch, unwrapped } from "./pair.ts";
import { Unsettled } from "./unsettled.ts";
import { shortened, XmlStream } from "./xml-stream.ts";

interface Term {
  readonly language: string;
  text: string;
  status: string;
  /** Such as "acronym" or "fullForm". */
  type: string;
}

/** The terms for one thing, in all languages. */
type Concept = readonly Term[];

const STATUS = /^(administrativeStatus|normativeAuthorization|usageStatus|termStatus)$/;
const FORBIDDEN = /^(deprecated|superseded|obsolete|not.?recommended|forbidden)/i;

export const isTbx = ({ name, start }: TextFile): boolean =>
  /\.tbxm?(\.gz)?$/i.test(name) || /^\s*<[\s\S]*(?<=<|<!DOCTYPE )(martif|tbx)[\s>]/i.test(start);

/** Every term of the source language, even a deprecated one, gets the best of the target language's. */
export async function* readTbx(
  file: TextFile,
  { languages: wanted, onNotice }: CorpusOptions,
): AsyncGenerator<PairBatch> {
  const { concepts, original } = await readConcepts(file);
  const named = languagesIn(concepts, original);
  if (!wanted && named.length > 2) throw tooManyLanguages(file.name, named);
  const languages = wanted ?? { source: named[0] ?? "", target: named[1] ?? "" };
  const chosen = new Map<string, { readonly pair: Pair; readonly rank: number }>();
  const ambiguous = new Set<string>();
  const sidesOf = sideFinder(languages);
  for (const concept of concepts) {
    const [sources, targets] = sidesOf(concept);
    for (const source of sources) {
      const target = bestFor(source, targets);
      if (!target) continue;
      const [pair, rank] = [normalPair(source.text, target.text), rankOf(source)];
      const earlier = chosen.get(pair[0]);
      if (earlier?.rank === rank && earlier.pair[1] !== pair[1]) ambiguous.add(pair[0]);
      if (!earlier || rank > earlier.rank) chosen.set(pair[0], { pair, rank });
    }
  }
  if (chosen.size === 0) {
    const fault =
      named.length > 0 ? `for ${pairFlag(languages)}. Its languages are ${named.join(", ")}` : "with a translation";
    throw new Unsettled(`${file.name} has no term ${fault}.`, "");
  }
  if (ambiguous.size > 0) {
    onNotice?.(`${file.name} has several entries for ${listed([...ambiguous])}. The first of each is used.`);
  }
  yield { pairs: Array.from(chosen.values(), ({ pair }) => pair), languages };
}

const rankOf = ({ status }: Term): number =>
  FORBIDDEN.test(status) ? 0 : /^admitted/i.test(status) ? 1 : /^preferred/i.test(status) ? 3 : 2;

/** By status. Among equals, a short form goes with a short form, and of several with the one of like length. */
function bestFor(source: Term, targets: readonly Term[]): Term | undefined {
  const wordsIn = ({ text }: Term): number => text.split(" ").length;
  const likeness = (term: Term): number =>
    source.type !== "" && term.type === source.type ? 1 / (1 + Math.abs(wordsIn(term) - wordsIn(source))) : 0;
  return targets
    .filter((term) => rankOf(term) > 0)
    .sort((a, b) => rankOf(b) - rankOf(a) || likeness(b) - likeness(a))[0];
}

/** A concept's terms in the source language, of any region, and in the target language, of the closest region. */
function sideFinder({ source, target }: Languages): (concept: Concept) => [Term[], Term[]] {
  const known = new Map<string, number[]>();
  function fitsOf({ language }: Term): number[] {
    const fits = known.get(language) ?? [closeness(language, source), closeness(language, target)];
    known.set(language, fits);
    return fits;
  }
  return (concept) => {
    const targets = concept.filter((term) => fitsOf(term)[1] > fitsOf(term)[0]);
    const exact = targets.filter((term) => fitsOf(term)[1] === 2);
    return [concept.filter((term) => fitsOf(term)[0] > fitsOf(term)[1]), exact.length > 0 ? exact : targets];
  };
}

/** The file's own language first. One that never stands beside another is left out: some tools file notes so. */
function languagesIn(concepts: readonly Concept[], original: string): string[] {
  const translated = concepts.filter((concept) => concept.some(({ language }) => language !== concept[0].language));
  const tags = new Set(translated.flatMap((concept) => concept.map(({ language }) => language)));
  const codes = new Set([...tags].slice(0, 1000).map((tag) => languageCalled(tag) ?? tag.toLowerCase()));
  return [...codes].sort((a, b) => closeness(b, original) - closeness(a, original));
}

async function readConcepts(file: TextFile): Promise<{ concepts: Concept[]; original: string }> {
  const xml = new XmlStream<Concept>(file, "entry");
  let [original, language] = ["", ""];
  let terms: Term[] = [];
  /** The term that notes are about, and the field that text goes to until its element ends. */
  let term: Term | undefined;
  let field: { readonly key: "text" | "status" | "type"; readonly element: string } | undefined;
  const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

  const batches = xml.read({
    open(element, attributes, depth) {
      const name = localName(element);
      const category = name === "termNote" ? (attributes.type ?? "") : name;
      if (depth === 1) {
        if (!/^(martif|tbx)$/i.test(name))
          xml.refuse(`this XML starts with <${shortened(name)}>, so it is not TBX. Export it as TBX, or as a table.`);
        original = shortened(attributes["xml:lang"]);
      } else if (name === "langSet" || name === "langSec") {
        language = shortened(attributes["xml:lang"] ?? attributes.lang);
        if (language === "") xml.refuse(`this <${name}> names no language. Give it one, as in xml:lang="en".`);
      } else if (name === "term" && language !== "") {
        term = { language, text: "", status: "", type: "" };
        terms.push(term);
        field = { key: "text", element };
      } else if (STATUS.test(category)) field = { key: "status", element };
      else if (category === "termType") field = { key: "type", element };
    },
    close(element) {
      const name = localName(element);
      if (element === field?.element) {
        if (term) term[field.key] = unwrapped(term[field.key]).trim();
        field = undefined;
      } else if (name === "langSet" || name === "langSec") [language, term] = ["", undefined];
      else if (name === "termEntry" || name === "conceptEntry") {
        xml.add(terms.filter(({ text }) => text !== ""));
        terms = [];
      }
    },
    text(text) {
      if (term && field) term[field.key] += text;
    },
  });
  const concepts: Concept[][] = [];
  for await (const batch of batches) concepts.push(batch);
  return { concepts: concepts.flat(), original };
}

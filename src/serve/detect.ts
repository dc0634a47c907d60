import { baseLanguage, standardCode } from "../languages/language.ts";
import { type Evidence, eldEvidence, eldKnows, francEvidence, francKnows } from "./evidence.ts";

export interface Detection {
  /** From 0 to 100. */
  readonly confidence: number;
  readonly language: string;
}

/** The lead in evidence that a language needs over the server's own, and that the target needs over the sources. */
const LEADS = { foreign: 4, target: 0.75 };
/** Below this many characters, franc's many languages are mostly noise. */
const FRANC_LENGTH = 60;
/** Among the many languages of a multilingual model, one that no detector knows would be a wild guess. */
const FEW_SOURCES = 20;
const SAMPLE_LENGTH = 1000;

const MARKUP = /<(script|style)\b[\s\S]*?(?:<\/\1>|$)|<[^<>]*>|&#?\w{1,32};/gi;
/** Placeholders, addresses and codes are in no language. */
const WORDLESS = /\{\{?[\w.]*\}\}?|<\/?\w+>|%\w\b|(?<!\S)(?=[!-~]*(?:[@_\d\\]|:\/\/))[!-~]+/g;

function sampleOf(text: string, format: "text" | "html"): string {
  const words = (format === "html" ? text.replace(MARKUP, " ") : text).replace(/\s+/g, " ");
  return words.slice(0, SAMPLE_LENGTH).replace(WORDLESS, " ").trim();
}

const leader = (evidence: Evidence): [string, number] =>
  [...evidence].reduce((best, each) => (each[1] > best[1] ? each : best), ["", 0]);

/** Tells which of some languages a text is in, or that it is surely in another. */
export class Detector {
  /** By the language without script or region. "az" is likelier than "az-Arab". */
  private readonly codes = new Map<string, string>();
  private readonly beyondEld: ReadonlySet<string>;

  /** Of languages with equal evidence, the first wins. */
  constructor(private readonly languages: readonly string[]) {
    for (const code of languages) {
      const language = baseLanguage(code);
      if (!this.codes.has(language) || !code.includes("-")) this.codes.set(language, code);
    }
    this.beyondEld = new Set(languages.filter((code) => !eldKnows(code) && francKnows(code)).map(baseLanguage));
  }

  /** The likeliest first. When nothing can be told, it is the first language, with no confidence. */
  detect(text: string, format: "text" | "html" = "text"): Detection[] {
    return this.ranked(this.evidenceOf(sampleOf(text, format))).filter((each, rank) => !rank || each.confidence > 0);
  }

  /** The target is among the languages. It is chosen only if that is sure, so that a text in doubt is translated. */
  sourceOf(text: string, format: "text" | "html", target: string): Detection {
    const evidence = this.evidenceOf(sampleOf(text, format));
    const ranked = this.ranked(evidence);
    const [best, next] = [ranked[0], ranked.find(({ language }) => language !== target) ?? ranked[0]];
    if (this.languages.includes(best.language) && best.language !== target) return best;
    // The text may be in a language that the detectors cannot see.
    const unseen = this.languages.length <= FEW_SOURCES && this.unseen(target);
    if (unseen) return { language: unseen, confidence: 0 };
    const [ahead, behind] = [best, next].map(({ language }) => evidence.get(baseLanguage(language)) ?? 0);
    return best.language !== target || ahead - behind >= LEADS.target ? best : next;
  }

  private unseen(target: string): string | undefined {
    return this.languages.find((code) => code !== target && !eldKnows(code) && !francKnows(code));
  }

  /** For the languages given, and for another only if it is far ahead of them. */
  private evidenceOf(sample: string): Evidence {
    const all = eldEvidence(sample);
    const own = new Map([...all].filter(([language]) => this.codes.has(language)));
    const isForeign = leader(all)[1] - leader(own)[1] >= LEADS.foreign;
    if (this.beyondEld.size > 0 && (isForeign || own.size === 0 || sample.length >= FRANC_LENGTH)) {
      // eld takes a language that it lacks for a relative, as Afrikaans for Dutch.
      const second = francEvidence(sample, [...this.codes.keys()]);
      if (this.beyondEld.has(leader(second)[0])) return second;
    }
    return isForeign ? all : own;
  }

  private ranked(evidence: Evidence): Detection[] {
    if (evidence.size === 0) return this.languages.map((language) => ({ confidence: 0, language }));
    const [, most] = leader(evidence);
    const odds = [...new Set([...this.codes.keys(), ...evidence.keys()])].map(
      (language) => [language, Math.exp((evidence.get(language) ?? 0) - most)] as const,
    );
    const sum = odds.reduce((total, [, each]) => total + each, 0);
    return odds
      .sort((a, b) => b[1] - a[1])
      .map(([language, each]) => ({
        confidence: Math.round((100 * each) / sum),
        language: this.codes.get(language) ?? standardCode(language),
      }));
  }
}

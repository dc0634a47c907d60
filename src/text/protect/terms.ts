import { capitalised, standsAlone } from "../letters.ts";
import type { Find } from "../marked.ts";

const tidied = (term: string): string => term.trim().replace(/\s+/g, " ");

/** The terms of a do-not-translate list and a glossary. The time to find them does not grow with their number. */
export class Terms {
  /** By the form in a text: its translation, or null if it stays. */
  private readonly translations = new Map<string, string | null>();
  /** The lengths of the forms that start with each pair of characters, or that are each single character. */
  private readonly lengths = new Map<string, Set<number>>();

  constructor(doNotTranslate: readonly string[], glossary: Readonly<Record<string, string>>) {
    const entries = Object.entries(glossary);
    // A form that is listed overrides one that is derived.
    for (const [term, translation] of entries) {
      for (const form of [term.toUpperCase(), capitalised(term.trim())]) this.add(form, translation);
    }
    for (const [term, translation] of entries) this.add(term, translation);
    for (const term of doNotTranslate) this.add(term, null);
  }

  private add(term: string, translation: string | null): void {
    const form = tidied(term);
    if (form === "" || form.includes("\ufffc")) return;
    for (const spelling of new Set([form.normalize("NFC"), form.normalize("NFD"), form.replaceAll("'", "’")])) {
      this.translations.set(spelling, translation && tidied(translation));
      const opening = spelling.slice(0, 2);
      this.lengths.set(opening, (this.lengths.get(opening) ?? new Set<number>()).add(spelling.length));
    }
  }

  /** Every term that stands as whole words. They may overlap. */
  find(text: string): Find[] {
    const finds: Find[] = [];
    const spaced = text.replaceAll("\u00a0", " ");
    for (let start = 0; start < text.length; start++) {
      for (const opening of [spaced[start], spaced.slice(start, start + 2)]) {
        for (const length of this.lengths.get(opening) ?? []) {
          const source = spaced.slice(start, start + length);
          const translation = this.translations.get(source);
          const end = start + source.length;
          if (translation === undefined || !standsAlone(text, start, end)) continue;
          const plain = { source, targets: [translation ?? source] };
          finds.push({ start, end, kind: "name", plain, replacement: translation ?? undefined });
        }
      }
    }
    return finds;
  }
}

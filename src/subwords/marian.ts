/** The tokenizer of Hugging Face's Marian folders: a .spm file cuts text into pieces, and a JSON file gives their ids. */
import { stripEnd, stripStart } from "../metrics/whitespace.ts";
import { blamingDamage } from "./damage.ts";
import { namesById, parseJson } from "./json-vocabulary.ts";
import { checkedSettings, openSentencePiece, type SentencePiece } from "./sentencepiece.ts";
import { breaksOutput, entryOf, spell } from "./spelling.ts";
import type { SubwordPair, Subwords } from "./subwords.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { WORD_MARK } from "./words.ts";

export const MARIAN_PIECES = { end: "</s>", unknown: "<unk>", pad: "<pad>" } as const;

export interface NamedFile {
  readonly bytes: Uint8Array;
  /** For messages. */
  readonly name: string;
}

export interface MarianFiles {
  readonly source: NamedFile;
  readonly target: NamedFile;
  readonly ids: NamedFile;
  /** Only in models whose target side has ids of its own. */
  readonly targetIds?: NamedFile;
}

export function openMarian(files: MarianFiles): SubwordPair {
  const source = openSentencePiece(files.source.bytes, files.source.name);
  const targetSettings = checkedSettings(files.target.bytes, files.target.name);
  // Translating never splits target text, so it need not wait for these pieces or hold them.
  let opened: SentencePiece | undefined;
  const target = (): SentencePiece => (opened ??= openSentencePiece(files.target.bytes, files.target.name));

  const sourceIds = new MarianIds(files.ids, source.vocabulary);
  const targetIds = files.targetIds ? new MarianIds(files.targetIds, target().vocabulary) : sourceIds;
  return {
    source: sourceIds.subwords(() => source, source.settings.byteFallback),
    target: targetIds.subwords(target, targetSettings.byteFallback),
  };
}

/** One vocab.json. */
class MarianIds {
  private readonly ids: Readonly<Record<string, number>>;
  private readonly names: readonly string[];
  private readonly specialTokens: readonly number[];
  private readonly bannedTokens: readonly number[];
  private readonly languageTags: readonly string[];

  /** `speller` knows which names are bytes, and which are silent. */
  constructor(
    file: NamedFile,
    private readonly speller: Vocabulary,
  ) {
    [this.ids, this.names] = blamingDamage(file.name, "a Marian vocabulary", () => {
      const ids = parseJson(file.bytes) as Record<string, number>;
      const names = namesById(ids);
      const lacking = Object.values(MARIAN_PIECES).find((name) => !Object.hasOwn(ids, name));
      if (lacking !== undefined) throw new Error(`it lacks the piece "${lacking}"`);
      return [ids, names] as const;
    });
    this.specialTokens = Object.values(MARIAN_PIECES).map((name) => this.ids[name]);
    // The unknown token is allowed, as in transformers and CTranslate2: banning it would change what follows it.
    const bannedTokens: number[] = [];
    this.names.forEach((name, id) => {
      const surface = name.startsWith("<0x") ? speller.surfaceOfName(name) : name;
      if (name === MARIAN_PIECES.pad || breaksOutput(surface)) bannedTokens.push(id);
    });
    this.bannedTokens = bannedTokens;
    this.languageTags = this.names.filter((name) => name.startsWith(">>") && name.endsWith("<<"));
  }

  subwords(model: () => SentencePiece, byteFallback: boolean): Subwords {
    return {
      size: this.names.length,
      endToken: this.ids[MARIAN_PIECES.end],
      bannedTokens: this.bannedTokens,
      unknownToken: byteFallback ? undefined : this.ids[MARIAN_PIECES.unknown],
      languageTags: this.languageTags.length > 0 ? this.languageTags : undefined,
      piece: (token) => this.names[token],
      encode: (text) => this.encode(text, model()),
      decode: (tokens) => this.decode(tokens),
    };
  }

  private encode(text: string, { split, vocabulary }: SentencePiece): number[] {
    const tag = /^>>.*?<</s.exec(text)?.[0] ?? "";
    const parts = split(text.slice(tag.length));
    if (tag !== "") parts.unshift(tag);
    // Characters that this side's model lacks may still have an id, from the other side's.
    return parts.map((part) => this.idOf(typeof part === "string" ? part : vocabulary.pieces[part].text));
  }

  /** Text never gives the end token or the padding. */
  private idOf(name: string): number {
    const isPiece = Object.hasOwn(this.ids, name) && !this.specialTokens.includes(this.ids[name]);
    return this.ids[isPiece ? name : MARIAN_PIECES.unknown];
  }

  private decode(tokens: readonly number[]): string {
    const surfaces = tokens
      .filter((token) => !this.specialTokens.includes(token))
      .map((token) => this.speller.surfaceOfName(entryOf(this.names, token)));
    return stripStart(stripEnd(spell(surfaces).replaceAll(WORD_MARK, " ")));
  }
}

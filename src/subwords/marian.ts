/** The tokenizer of Hugging Face's Marian folders: a .spm file cuts text into pieces, and a JSON file gives their ids. */
import { stripEnd, stripStart } from "../metrics/whitespace.ts";
import { blamingDamage } from "./damage.ts";
import { keysAndValuesOf, namesById, quoted, textOf } from "./json-vocabulary.ts";
import { checkedSettings, openSentencePiece, type SentencePiece } from "./sentencepiece.ts";
import { breaksOutput, entryOf, spell } from "./spelling.ts";
import { ABSENT, StringTable } from "./string-table.ts";
import type { SubwordPair, Subwords } from "./subwords.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { WORD_MARK } from "./words.ts";

export const MARIAN_PIECES = { end: "</s>", unknown: "<unk>", pad: "<pad>" } as const;

export interface NamedFile {
  readonly bytes: Uint8Array;
  /** For messages. */
  readonly name: string;
}

interface MarianFiles {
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

  const sourceIds = readIds(files.ids, source.vocabulary);
  const targetIds = files.targetIds ? readIds(files.targetIds, target().vocabulary) : sourceIds;
  return {
    source: sourceIds.subwords(() => source, source.settings.byteFallback),
    target: targetIds.subwords(target, targetSettings.byteFallback),
  };
}

function readIds({ bytes, name }: NamedFile, speller: Vocabulary): MarianIds {
  return blamingDamage(
    name,
    "a Marian vocabulary",
    () => new MarianIds(namesById(keysAndValuesOf(textOf(bytes))), speller),
  );
}

/** One vocab.json. */
class MarianIds {
  private readonly ids = new StringTable();
  private readonly specialTokens: readonly number[];
  private readonly bannedTokens: number[] = [];
  private readonly languageTags: string[] = [];

  /** `speller` knows which names are bytes, and which are silent. */
  constructor(
    private readonly names: readonly string[],
    private readonly speller: Vocabulary,
  ) {
    names.forEach((name, id) => {
      if (this.ids.add(name, 0, name.length) !== id) throw new Error(`it gives ${quoted(name)} two ids`);
      if (name.startsWith(">>") && name.endsWith("<<")) this.languageTags.push(name);
      // The unknown token is allowed, as in transformers and CTranslate2: banning it would change what follows it.
      const surface = name.startsWith("<0x") ? speller.surfaceOfName(name) : name;
      if (name === MARIAN_PIECES.pad || breaksOutput(surface)) this.bannedTokens.push(id);
    });
    this.specialTokens = Object.values(MARIAN_PIECES).map((name) => {
      if (this.find(name) === ABSENT) throw new Error(`it lacks the piece "${name}"`);
      return this.find(name);
    });
  }

  subwords(model: () => SentencePiece, byteFallback: boolean): Subwords {
    return {
      size: this.names.length,
      endToken: this.find(MARIAN_PIECES.end),
      bannedTokens: this.bannedTokens,
      unknownToken: byteFallback ? undefined : this.find(MARIAN_PIECES.unknown),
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
    const id = this.find(name);
    return id === ABSENT || this.specialTokens.includes(id) ? this.find(MARIAN_PIECES.unknown) : id;
  }

  private find(name: string): number {
    return this.ids.find(name, 0, name.length);
  }

  private decode(tokens: readonly number[]): string {
    const surfaces = tokens
      .filter((token) => !this.specialTokens.includes(token))
      .map((token) => this.speller.surfaceOfName(entryOf(this.names, token)));
    return stripStart(stripEnd(spell(surfaces).replaceAll(WORD_MARK, " ")));
  }
}

/** The tokenizer of Hugging Face's Marian folders: a .spm file cuts text into pieces, and a JSON file gives their ids. */
import { blamingDamage } from "./damage.ts";
import { checkCoverage, type NamedFile, NamedIds, type Notify } from "./named-ids.ts";
import { checkedSettings, openSentencePiece, type SentencePiece } from "./sentencepiece.ts";
import { breaksOutput, entryOf, joinWords } from "./spelling.ts";
import { ABSENT } from "./string-table.ts";
import type { SubwordPair, Subwords } from "./subwords.ts";
import type { Vocabulary } from "./vocabulary.ts";

export const MARIAN_PIECES = { end: "</s>", unknown: "<unk>", pad: "<pad>" } as const;

interface MarianFiles {
  readonly source: NamedFile;
  readonly target: NamedFile;
  readonly ids: NamedFile;
  /** Only in models whose target side has ids of its own. */
  readonly targetIds?: NamedFile;
}

export function openMarian(files: MarianFiles, onNotice?: Notify): SubwordPair {
  const source = openSentencePiece(files.source.bytes, files.source.name);
  const targetSettings = checkedSettings(files.target.bytes, files.target.name);
  // Translating never splits target text, so it need not wait for these pieces or hold them.
  let opened: SentencePiece | undefined;
  const target = (): SentencePiece => (opened ??= openSentencePiece(files.target.bytes, files.target.name));

  const sourceIds = readIds(files.ids, source.vocabulary);
  const targetIds = files.targetIds ? readIds(files.targetIds, target().vocabulary) : sourceIds;
  if (onNotice) {
    checkCoverage(files.source, files.ids.name, sourceIds, onNotice);
    checkCoverage(files.target, (files.targetIds ?? files.ids).name, targetIds, onNotice);
  }
  return {
    source: sourceIds.subwords(() => source, source.settings.byteFallback),
    target: targetIds.subwords(target, targetSettings.byteFallback),
  };
}

function readIds({ bytes, name }: NamedFile, speller: Vocabulary): MarianIds {
  return blamingDamage(name, "a Marian vocabulary", () => new MarianIds(bytes, speller));
}

/** One vocab.json. */
class MarianIds extends NamedIds {
  private readonly specialTokens: readonly number[];
  private readonly bannedTokens: number[] = [];
  private readonly languageTags: string[] = [];

  /** `speller` knows which names are bytes, and which are silent. */
  constructor(
    bytes: Uint8Array,
    private readonly speller: Vocabulary,
  ) {
    super(bytes);
    this.names.forEach((name, id) => {
      if (name.startsWith(">>") && name.endsWith("<<")) this.languageTags.push(name);
      // The unknown token is allowed, as in transformers and CTranslate2: banning it would change what follows it.
      const surface = name.startsWith("<0x") ? speller.surfaceOfName(name) : name;
      if (name === MARIAN_PIECES.pad || breaksOutput(surface)) this.bannedTokens.push(id);
    });
    this.specialTokens = Object.values(MARIAN_PIECES).map((name) => this.required(name));
  }

  subwords(model: () => SentencePiece, byteFallback: boolean): Subwords {
    return {
      size: this.names.length,
      endToken: this.find(MARIAN_PIECES.end),
      bannedTokens: this.bannedTokens,
      unknownToken: byteFallback ? undefined : this.find(MARIAN_PIECES.unknown),
      languageTags: this.languageTags.length > 0 ? this.languageTags : undefined,
      piece: (token) => this.names[token],
      rank: (token) => {
        // Some vocab.json are in alphabetical order, but SentencePiece lists its pieces commonest first.
        const place = model().vocabulary.idOf(this.names[token]);
        return place === ABSENT ? this.names.length : place;
      },
      encode: (text) => this.encode(text, model()),
      decode: (tokens) => this.decode(tokens),
    };
  }

  /** As in MarianTokenizer, a leading ">>x<<" is one token, even if it is unknown. A space before it makes it text. */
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

  private decode(tokens: readonly number[]): string {
    const surfaces = tokens
      .filter((token) => !this.specialTokens.includes(token))
      .map((token) => this.speller.surfaceOfName(entryOf(this.names, token)));
    return joinWords(surfaces);
  }
}

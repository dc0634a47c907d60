import { createHash } from "node:crypto";
import { deserialize, serialize } from "node:v8";
import { BlockFile } from "../../files/block-file.ts";
import type { SubwordFiles } from "../../subwords/files.ts";
import { learnSubwords } from "../../subwords/learn.ts";
import type { Settings } from "../recipe/settings.ts";
import { blocksOf, CorpusCache, entryName } from "./cache.ts";
import { EncodedCorpus } from "./encoded-corpus.ts";
import { countWords, encodeText, type PassOptions } from "./parallel.ts";
import { partsOf, type TrainedDirection } from "./parts.ts";
import { type Fingerprint, type RunText, readRunText, type TextRequest, type TrainingText } from "./text.ts";

/** A smaller text takes a second or two, and is not worth an entry in the cache. */
const FEWEST_CACHED_BYTES = 8 * 2 ** 20;

/** All that decides a corpus's ids. */
export interface Encoding {
  readonly text: Fingerprint;
  readonly files: SubwordFiles;
  /** By default there is one: that of the text, for a model that is told nothing. */
  readonly directions?: readonly TrainedDirection[];
  readonly mostTokens: number;
}

function idsEntry({ text, files, directions = [], mostTokens }: Encoding): string {
  const names = Object.keys(files).sort();
  const checksums = names.map((name) => createHash("sha256").update(files[name]).digest("hex"));
  const ways = directions.map(({ languages: _, ...way }) => way);
  return entryName("ids", text.sha256, names, checksums, ways, mostTokens);
}

/** Makes a run's subwords and ids, or finds them in the cache, and owns the files that this takes. */
export class CorpusPreparer {
  private readonly cache: CorpusCache;
  private readonly files: BlockFile[] = [];

  /** Working copies go on the disk of `folder`. */
  constructor(
    private readonly folder: string,
    private readonly options: PassOptions,
    private readonly notify: (message: string) => void,
  ) {
    this.cache = new CorpusCache(notify, options.signal);
  }

  read(request: TextRequest, { copy } = { copy: true }): Promise<RunText> {
    return readRunText(request, this.scratch(), copy);
  }

  async subwords(
    text: TrainingText,
    { sha256 }: Fingerprint,
    { subwords: kind = "bpe", vocabSize: size }: Pick<Settings, "subwords" | "vocabSize">,
    tags: readonly string[] = [],
  ): Promise<SubwordFiles> {
    const isLarge = text.bytes >= FEWEST_CACHED_BYTES;
    // What V8 serializes, an older V8 cannot read.
    const entry = entryName("subwords", sha256, kind, size, tags, process.versions.v8);
    const cached = isLarge ? await this.openCached(entry) : undefined;
    if (cached) return deserialize(cached.read(0));
    if (isLarge) this.notify("Learning subwords.");
    const words = await countWords(text, this.options);
    const files = await learnSubwords(words, { kind, size, tags, signal: this.options.signal });
    if (isLarge) await this.cache.keep(entry, [serialize(files)]);
    return files;
  }

  /** This is the last use of the text. */
  async ids(text: TrainingText, encoding: Encoding): Promise<EncodedCorpus> {
    const cached = text.bytes >= FEWEST_CACHED_BYTES ? await this.cachedIds(encoding) : undefined;
    if (cached) text.close();
    return cached ?? this.encode(text, encoding);
  }

  async cachedIds(encoding: Encoding): Promise<EncodedCorpus | undefined> {
    const file = await this.openCached(idsEntry(encoding));
    if (file) this.notify("Found the encoded corpus in the cache.");
    return file && EncodedCorpus.of(file, this.options.signal);
  }

  /** This too is the last use of the text. */
  async encode(text: TrainingText, encoding: Encoding): Promise<EncodedCorpus> {
    const isLarge = text.bytes >= FEWEST_CACHED_BYTES;
    if (isLarge) this.notify("Encoding the corpus.");
    // Written beside the run first, so that a cache that fills up costs nothing but a notice.
    const ids = this.scratch();
    const parts = partsOf(text.stretches, encoding.directions ?? [{ couple: 0, isTurned: false }]);
    await encodeText(text, { ...encoding, parts }, ids, this.options);
    text.close();
    if (isLarge) await this.cache.keep(idsEntry(encoding), blocksOf(ids));
    const kept = isLarge ? await this.openCached(idsEntry(encoding)) : undefined;
    if (kept) ids.close();
    return EncodedCorpus.of(kept ?? ids, this.options.signal);
  }

  dispose(): void {
    for (const file of this.files) file.close();
  }

  private scratch(): BlockFile {
    const file = BlockFile.scratch(this.folder);
    this.files.push(file);
    return file;
  }

  private async openCached(entry: string): Promise<BlockFile | undefined> {
    const file = await this.cache.open(entry);
    if (file) this.files.push(file);
    return file;
  }
}

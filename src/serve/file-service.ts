/** What LibreTranslate's requests for files mean, apart from HTTP. */
import { extname } from "node:path";
import type { Passage } from "../formats/format.ts";
import { FORMAT_ENDINGS } from "../formats/registry.ts";
import type { FileWarning, LeftOut } from "../formats/translate-file.ts";
import { Downloads, safeName } from "./downloads.ts";
import { translateInThread } from "./file-thread.ts";
import { Lanes } from "./lanes.ts";
import type { FileParameters } from "./parameters.ts";
import { invalid } from "./refusal.ts";
import type { Service } from "./service.ts";

/** The bytes that wait to be fetched, in files of the largest size. */
const LARGEST_FILES = 10;

export interface FileReply {
  readonly translatedFileUrl: string;
  readonly warnings?: readonly FileWarning[];
  readonly leftOut?: readonly LeftOut[];
}

/** Codes are in no language. */
const wordsOf = (text: string | Passage): string =>
  typeof text === "string" ? text : text.text.filter((part) => typeof part === "string").join(" ");

export class FileService {
  readonly downloads: Downloads;
  /** Each file has a thread, and the memory of its parsed form. */
  private readonly lanes = new Lanes(2);

  constructor(
    private readonly service: Service,
    fileLimit: number,
  ) {
    this.downloads = new Downloads(LARGEST_FILES * fileLimit);
  }

  /** `folder` is the address under which files are fetched. */
  async translate(request: FileParameters, folder: string, signal: AbortSignal): Promise<FileReply> {
    const { service, downloads } = this;
    const { file, protect } = request;
    const name = safeName(file.name);
    const ending = extname(name);
    if (file.name === "" || file.size === 0) throw invalid("empty file");
    if (!FORMAT_ENDINGS.includes(ending.toLowerCase())) {
      throw invalid(`file format not supported. Send one of ${FORMAT_ENDINGS.join(", ")}`);
    }
    const target = service.language(request.target);
    const stated = request.source === "auto" ? undefined : service.source(request.source, target);
    let detected: ReturnType<Service["detectSources"]> | undefined;
    downloads.makeRoom(file.size);

    const job = { bytes: new Uint8Array(await file.arrayBuffer()), name, target };
    const translate: Parameters<typeof translateInThread>[1] = async (texts, search) => {
      // A file has one language, which its longest strings show best.
      const sample = (): string =>
        texts
          .map(wordsOf)
          .sort((a, b) => b.length - a.length)
          .join(" ");
      if (stated === undefined) detected ??= service.detectSources([sample()], "text", target);
      const source = (await detected)?.[0].language ?? (stated as string);
      const translations = await service.translateTexts(texts, source, target, { ...search, protect, signal });
      return { translations, source };
    };
    const { bytes, warnings, leftOut } = await this.lanes.run(() => translateInThread(job, translate, signal), signal);
    const key = downloads.add(`${name.slice(0, -ending.length)}_${target}${ending}`, bytes);
    return {
      translatedFileUrl: folder + encodeURIComponent(key),
      warnings: warnings.length > 0 ? warnings : undefined,
      leftOut: leftOut.length > 0 ? leftOut : undefined,
    };
  }
}

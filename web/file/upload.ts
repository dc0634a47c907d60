/** Files by way of the server's /translate_file. */
import { DragomanError } from "../../src/base/errors.ts";
import { formatSize } from "../../src/base/wording.ts";
import type { FrontendSettings } from "../../src/serve/replies.ts";
import { fetchJson, fetchOk, whileAlive } from "../ask.ts";
import { withKey } from "../key.ts";
import type { FileResult, FileService } from "../provider.ts";

type Reply = Partial<Omit<FileResult, "blob">> & { readonly translatedFileUrl: string };

export const uploads = ({ supportedFilesFormat: endings, fileLimit }: FrontendSettings): FileService => ({
  endings,
  async translate(file, pair, { signal }) {
    // A server that refuses an upload halfway looks, to a browser, like one that has gone.
    if (file.size > fileLimit) {
      throw new DragomanError(
        `The file has ${formatSize(file.size)}, and this server takes up to ${formatSize(fileLimit)}.`,
      );
    }
    if (!endings.some((ending) => file.name.toLowerCase().endsWith(ending))) {
      throw new DragomanError(`This server translates only files that end in ${endings.join(", ")}.`);
    }
    const reply = await withKey((key) => {
      const body = new FormData();
      for (const [name, value] of Object.entries({ ...pair, api_key: key, file })) body.set(name, value);
      return whileAlive(fetchJson<Reply>("translate_file", { method: "POST", body, signal }));
    });
    const { translatedFileUrl, warnings = [], leftOut = [] } = reply;
    // At once, since the server keeps it for a short time; and by a relative address, which holds behind any proxy.
    const address = translatedFileUrl.slice(translatedFileUrl.lastIndexOf("download_file/"));
    return {
      blob: await whileAlive(fetchOk(address, { signal }).then((response) => response.blob())),
      warnings,
      leftOut,
    };
  },
});

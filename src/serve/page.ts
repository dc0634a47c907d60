/** The page at `/`. scripts/build-page.ts bundles it from web/. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { PACKAGE_FOLDER } from "../backends/sources.ts";

export const SERVED_PAGE_FOLDER = join(PACKAGE_FOLDER, "dist", "page", "served");

/** By route. */
export const PAGE_FILES = {
  "/": { name: "index.html", type: "text/html" },
  "/page.js": { name: "page.js", type: "text/javascript" },
  "/page.css": { name: "page.css", type: "text/css" },
  "/icon.svg": { name: "icon.svg", type: "image/svg+xml" },
};

export async function pageFile({ name, type }: { name: string; type: string }): Promise<Response> {
  return new Response(await readFile(join(SERVED_PAGE_FOLDER, name)), {
    headers: {
      "Content-Type": `${type}; charset=utf-8`,
      // These add to the policy that stands in index.html.
      "Content-Security-Policy": "frame-ancestors 'none'; require-trusted-types-for 'script'",
      "X-Content-Type-Options": "nosniff",
      "Cache-Control": "no-cache",
    },
  });
}

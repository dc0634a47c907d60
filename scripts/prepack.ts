/** pnpm and Yarn run `prepack` while they install from a git URL too, and such an install must not need Zig. */
const isPacking = process.env.npm_command === "pack" || process.env.npm_command === "publish";
// Yarn does it by calling `npm pack`.
if (isPacking && !process.env.BERRY_BIN_FOLDER) await import("./build-prebuilt.ts");

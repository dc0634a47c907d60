// The library. No code runs before an import fails, but the error names the importing file. So its name is the advice.
export * from "../dist/index.js";

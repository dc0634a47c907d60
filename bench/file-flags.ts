/** The flags of the benchmarks that translate real files. */
export const FILE_FLAGS = {
  model: { type: "string", default: "google-t5/t5-small" },
  target: { type: "string", default: "de" },
  beam: { type: "string", default: "4" },
  threads: { type: "string", default: "2" },
  out: { type: "string" },
} as const;

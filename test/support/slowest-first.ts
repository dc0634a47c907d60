import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Slowest first. A fresh checkout has no timings, and one of these at the end would leave the other cores idle. */
const SLOW = [
  ...["test/package/git", "test/package/tarball"],
  ...[
    ...["cuda-emulated-checks", "families", "ranks", "firefox", "marian", "hf-tokenizers", "browser", "cuda-compile"],
    ...["metrics", "subwords", "tokenizers", "page", "neon", "t5-small", "page-editing"],
  ].map((name) => `test/peers/${name}`),
  ...["test/release/release", "src/ablate/ablate", "test/text", "test/cli", "test/kernels/kernels"],
];

function placeOf({ moduleId }: TestSpecification): number {
  const place = SLOW.findIndex((name) => moduleId.endsWith(`/${name}.test.ts`));
  return place < 0 ? SLOW.length : place;
}

/** A process is kept only while the next file can share it, so those files go together. */
const shares = ({ project }: TestSpecification): number => Number(!project.config.isolate);

export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    return (await super.sort(files)).sort((a, b) => shares(a) - shares(b) || placeOf(a) - placeOf(b));
  }
}

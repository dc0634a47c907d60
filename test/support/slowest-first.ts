import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Slowest first. A fresh checkout has no timings, and one of these at the end would leave the other cores idle. */
const SLOW = [
  ...["families", "ranks", "firefox", "marian", "hf-tokenizers", "cuda-emulated-checks", "browser", "cuda-compile"],
  ...["page", "tokenizers", "subwords", "page-editing", "metrics"],
].map((name) => `test/peers/${name}`);
SLOW.push("test/release/release", "src/ablate/ablate", "test/kernels/kernels", "test/cli", "test/text");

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

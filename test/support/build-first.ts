/** So that the command and the workers that tests start are never older than the sources. It takes under a second. */
export default async function buildFirst(): Promise<void> {
  await import("../../scripts/build-node.ts");
}

import { existsSync, readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { start } from "../../../test/support/cli.ts";
import { rangeOf } from "../../../test/support/hub.ts";
import { expectWhole, NAME, publish, WEIGHTS } from "../../../test/support/published.ts";
import { changeFile, flipLastBit, refusal } from "../../../test/support/runs.ts";
import { openModel } from "../open.ts";

vi.mock("node:timers/promises", async (original) => {
  const { setTimeout } = await original();
  return { setTimeout: (_, value, options) => setTimeout(1, value, options) };
});

const whole = (bytes, response) => response.end(rangeOf(bytes, response));
const endsEarly = (bytes, response) => response.end(rangeOf(bytes, response).subarray(0, 99));
const stalls = (bytes, response) => response.write(rangeOf(bytes, response).subarray(0, 99));
const fails = (_, response) => response.writeHead(503).end();

/** Answers the requests for the weights in these ways, and all further ones in the last. */
async function answering(...ways) {
  const [hub, ranges] = [await publish(), []];
  hub.send = (file, bytes, response) => {
    if (file !== WEIGHTS) return whole(bytes, response);
    ranges.push(response.req.headers.range);
    return (ways[ranges.length - 1] ?? ways.at(-1))(bytes, response);
  };
  const blobs = join(hub.cache, "blobs");
  const unfinished = () => readdirSync(blobs).flatMap((name) => (name.includes(".") ? join(blobs, name) : []));
  const has99Bytes = () => vi.waitUntil(() => unfinished().some((path) => statSync(path).size === 99), 60_000);
  return Object.assign(hub, { ranges, unfinished, has99Bytes });
}

it.each([
  ["ends early", endsEarly],
  ["stalls", stalls],
])("goes on from where a download %s", async (_, spoil) => {
  const hub = await answering(spoil, whole);
  if (spoil === stalls) vi.stubEnv("HF_HUB_DOWNLOAD_TIMEOUT", "1");
  expect(await expectWhole()).toContainEqual(expect.stringMatching(/safetensors was interrupted.*again in 1 s/));
  expect(hub.ranges).toEqual([undefined, "bytes=99-"]);
  expect(hub.unfinished()).toEqual([]);
});

it("goes on after the connection breaks", async () => {
  const hub = await answering(async (bytes, response) => {
    stalls(bytes, response);
    await vi.waitUntil(() => hub.ranges.length > 0, 60_000).then(hub.has99Bytes);
    response.destroy();
  }, whole);
  await expectWhole();
  expect(hub.ranges).toEqual([undefined, "bytes=99-"]);
});

it("does not give up while each try gets further", async () => {
  const hub = await answering(...Array(12).fill(endsEarly), whole);
  await expectWhole();
  expect(hub.ranges.at(-1)).toBe(`bytes=${12 * 99}-`);
});

it("waits longer each time, gives up, and keeps what it has for the next run", async () => {
  const [hub, notices] = [await answering(endsEarly, ...Array(5).fill(fails), whole), []];
  const message = await refusal(openModel(NAME, { onNotice: (line) => notices.push(line) }));
  expect(message).toMatch(/interrupted \(.* answered 503\)\. Try again later/);
  expect(notices.flatMap((line) => /again in (\d+) s/.exec(line)?.[1] ?? [])).toEqual(["1", "2", "4", "8", "16"]);
  hub.downloads = [];
  await expectWhole();
  expect([hub.downloads, hub.ranges.at(-1)]).toEqual([[WEIGHTS], "bytes=99-"]);
});

it.each([
  ["ignores the range", (bytes, response) => response.end(bytes)],
  ["refuses the range", (_, response) => response.writeHead(416).end()],
  ["sends another range", (bytes, response) => response.writeHead(206, { "content-range": "bytes 5-9/10" }).end(bytes)],
])("starts again if the server %s", async (_, answer) => {
  await answering(endsEarly, answer, whole);
  await expectWhole();
});

it("gives up on a server that ignores the range and always breaks off", async () => {
  await answering((bytes, response) => response.end(bytes.subarray(0, 99)));
  expect(await refusal(openModel(NAME))).toMatch(/interrupted \(it ended early\)/);
});

it.each([
  ["is wrong in one bit", (bytes, response) => response.end(flipLastBit(bytes))],
  ["is too long", (bytes, response) => response.end(Buffer.concat([Buffer.from(" "), bytes]))],
])("keeps nothing of a download that %s, and then fetches that file alone", async (_, spoil) => {
  const hub = await answering(spoil, whole);
  expect(await refusal(openModel(NAME))).toMatch(/checksum/);
  expect(readdirSync(join(hub.cache, "blobs"))).toHaveLength(hub.downloads.length - 1);
  hub.downloads = [];
  await expectWhole();
  expect(hub.downloads).toEqual([WEIGHTS]);
});

it("stops when it is aborted, and notices that the part it kept has been changed", async () => {
  const [hub, controller] = [await answering(stalls, whole), new AbortController()];
  const opening = openModel(NAME, { signal: controller.signal });
  await vi.waitUntil(() => hub.ranges.length > 0, 60_000).then(hub.has99Bytes);
  controller.abort();
  await expect(opening).rejects.toMatchObject({ name: "AbortError" });
  changeFile(hub.unfinished()[0], flipLastBit);
  await expectWhole();
  expect(hub.ranges).toEqual([undefined, "bytes=99-", undefined]);
});

it("waits for another process, and takes its download over when it is killed", async () => {
  const hub = await answering(stalls, whole);
  const other = start(hub.home, `tokenize --model ${NAME}`);
  await other.until("stderr", /Downloading.*safetensors/).then(hub.has99Bytes);
  const onNotice = (line) => /^Waiting for another.*safetensors/.test(line) && other.child.kill("SIGKILL");
  await openModel(NAME, { onNotice });
  expect(hub.ranges).toEqual([undefined, "bytes=99-"]);
  await expectWhole();
});

it("fetches each file once for two callers at once", async () => {
  const hub = await publish();
  await Promise.all([expectWhole(), expectWhole()]);
  expect(hub.downloads).toEqual([...new Set(hub.downloads)]);
});

it("clears away a download that was abandoned long ago", async () => {
  const hub = await answering(...Array(6).fill(fails), whole);
  await refusal(openModel(NAME));
  const left = join(hub.cache, "blobs", "left.unfinished");
  writeFileSync(left, "");
  utimesSync(left, 0, 0);
  await expectWhole();
  expect(existsSync(left)).toBe(false);
});

it("refuses weights that the disk has no room for, before it asks for them", async () => {
  const hub = await publish({ sizes: { [WEIGHTS]: 9e15 } });
  expect(await refusal(openModel(NAME))).toMatch(/needs 9000000.0 GB in .*, but only .* is free.*HF_HUB_CACHE/);
  expect(hub.downloads).not.toContain(WEIGHTS);
});

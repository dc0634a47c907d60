/** A Next.js route that translates, as docs/installing.md gives it. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { execute, install } from "../package/installing.ts";
import { suiteFolder } from "../support/runs.ts";
import { portOf } from "./serving.ts";
import { TARBALL } from "./tools.ts";

const ROUTE = `import { Translator } from "dragoman";

let loading;

export async function POST(request) {
  loading ??= Translator.load();
  const translator = await loading;
  const { text } = await translator.translate(await request.text());
  return Response.json({ text, device: translator.device });
}`;

const cwd = join(suiteFolder(), "site");
const NEXT = join(cwd, "node_modules", ".bin", "next");
let env: NodeJS.ProcessEnv;

beforeAll(async () => {
  env = { ...(await install(cwd, TARBALL, "next@16", "react@19", "react-dom@19")), NEXT_TELEMETRY_DISABLED: "1" };
  mkdirSync(join(cwd, "app", "translate"), { recursive: true });
  writeFileSync(join(cwd, "app", "translate", "route.js"), ROUTE);
});

async function answerWith(config: object): Promise<unknown> {
  writeFileSync(join(cwd, "next.config.js"), `export default ${JSON.stringify(config)};`);
  await execute(NEXT, ["build"], { cwd, env });
  const port = await portOf([NEXT, "start", "--hostname", "127.0.0.1", "--port", "0"], cwd, env);
  const reply = await fetch(`http://127.0.0.1:${port}/translate`, { method: "POST", body: "Where is the station?" });
  return reply.json();
}

test("it translates natively with serverExternalPackages", async () => {
  expect(await answerWith({ serverExternalPackages: ["dragoman"] })).toEqual({
    text: "Wo ist der Bahnhof?",
    device: expect.stringMatching(/^cpu/),
  });
});

test("it does not build without", async () => {
  await expect(answerWith({})).rejects.toThrow(/next build.*dragoman/s);
});

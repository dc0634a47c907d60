/** `npm run peers`: installs the Python programs that the benchmarks and some tests compare Dragoman with. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { PEER_FOLDER, PYTHON } from "./python.ts";

const requirements = fileURLToPath(new URL("peer-requirements.txt", import.meta.url));

if (!existsSync(PYTHON)) execFileSync("python3", ["-m", "venv", PEER_FOLDER], { stdio: "inherit" });
execFileSync(PYTHON, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", requirements], {
  stdio: "inherit",
});

/** `npm run peers`: installs the Python programs that the benchmarks and some tests compare Dragoman with. */
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { PEER_FOLDER, PYTHON } from "./python.ts";

const requirements = fileURLToPath(new URL("peer-requirements.txt", import.meta.url));

const python = (...words: string[]) => execFileSync(PYTHON, words, { stdio: "inherit" });

if (!existsSync(PYTHON)) execFileSync("python3", ["-m", "venv", PEER_FOLDER], { stdio: "inherit" });
// pip takes minutes to unpack and byte-compile these 6 GB, most of which is never imported.
python("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv==0.13.8");
python("-m", "uv", "pip", "install", "--quiet", "--python", PYTHON, "--requirements", requirements);

import { fileURLToPath } from "node:url";

/** Where `npm run peers` installs the Python programs that Dragoman is compared with. */
export const PEER_FOLDER = fileURLToPath(new URL("../.venv", import.meta.url));

export const PYTHON = process.env.DRAGOMAN_PYTHON || `${PEER_FOLDER}/bin/python`;

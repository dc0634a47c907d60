import { gitUrl } from "./installing.ts";
import { checkInstall } from "./suite.ts";

checkInstall(gitUrl, [
  { hasCompiler: true, device: "cpu" },
  { hasCompiler: false, device: "wasm" },
]);

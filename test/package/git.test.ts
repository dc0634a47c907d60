import { gitUrl } from "./installing.ts";
import { checkInstall } from "./suite.ts";

checkInstall(gitUrl);

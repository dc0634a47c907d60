/** The package takes 9 MB installed, so the build bundles its smallest database. */
export { eld } from "eld/extrasmall";

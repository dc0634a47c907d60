/** The package takes 9 MB installed, so the build puts a bundle of its smallest database in this module's place. */
export { eld } from "eld/extrasmall";

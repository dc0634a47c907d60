/** The build puts a bundle in this file's place, since the whole library would add 12 MB to an install. */
export { listFiles, modelInfo } from "@huggingface/hub";

/** The build bundles these parts, since the whole library would add 12 MB to an install. */
export { listFiles, modelInfo } from "@huggingface/hub";

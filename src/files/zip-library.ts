/** The package takes 9 MB installed, so the build bundles these parts. */
export { ERR_EOCDR_NOT_FOUND, type FileEntry, Reader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";

/** Repeated from package.json, which a browser cannot read. A test keeps the two equal. */
export const VERSION: string = "0.2.0";

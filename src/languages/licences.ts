/** The licences of published models, as the Hub names them. */

const SPELLINGS = new Map([
  ["apache-2.0", "Apache-2.0"],
  ["mit", "MIT"],
]);

/** "Apache-2.0" for the Hub's "apache-2.0". */
export const spellLicence = (tag: string): string =>
  SPELLINGS.get(tag) ?? (/^cc[0-]/.test(tag) ? tag.toUpperCase() : tag);

export const isNonCommercial = (licence = ""): boolean => /-nc\b|non-?commercial/i.test(licence);

/** A language code in full, so that "fr" equals "fra", and "zh" equals "cmn_Hans". Undefined if it is no code. */
export function localeOf(code: string | undefined): Intl.Locale | undefined {
  try {
    return code === undefined ? undefined : new Intl.Locale(code.replaceAll("_", "-")).maximize();
  } catch {
    return undefined;
  }
}

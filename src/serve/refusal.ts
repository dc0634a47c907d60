/** A request that is turned down. The message goes to its client, and nowhere else. */
export class Refusal extends Error {
  constructor(
    readonly status: 400 | 403 | 429,
    message: string,
    /** For a client that acts on the cause. */
    readonly code?: "api_key_missing" | "api_key_invalid",
  ) {
    super(message);
  }
}

export const invalidity = (fault: string): string => `Invalid request: ${fault}`;
export const invalid = (fault: string): Refusal => new Refusal(400, invalidity(fault));

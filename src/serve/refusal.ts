/** A request that is turned down. The message goes to its client, and nowhere else. */
export class Refusal extends Error {
  constructor(
    readonly status: 400 | 403 | 429,
    message: string,
  ) {
    super(message);
  }
}

export const invalid = (fault: string): Refusal => new Refusal(400, `Invalid request: ${fault}`);

/** Given a label with a stop, a model may write a whole sentence of its own round it, or in its place. */
import { type Attempt, attempted, failuresOf } from "./attempt.ts";
import { meanOf } from "./confidence.ts";

/** In characters. "Fügen Sie Benutzer hinzu" for "Add user" is as long as a true translation gets. */
const longestFor = (source: string): number => 2 * source.length + 8;
/** The mean log-probability below which the shorter translation is no better. */
const LEAST = -1;

/** The attempt itself, unless it is far too long and the label without its stop gets a shorter translation. */
export async function withoutPadding(attempt: Attempt): Promise<Attempt> {
  const { sentence, draft, readings } = attempt;
  const { length } = readings[0].text;
  if (!sentence.document.sharesScript || length <= longestFor(draft.text)) return attempt;
  const shown = sentence.show({ isBare: true });
  if (!shown || shown.text === attempt.text) return attempt;
  const bare = await attempted(shown, sentence);
  const [{ text, hypothesis }] = bare.readings;
  const isSound = /\p{L}/u.test(text) && failuresOf(bare) === 0 && meanOf(hypothesis.logProbabilities) > LEAST;
  return isSound && text.length < length ? bare : attempt;
}

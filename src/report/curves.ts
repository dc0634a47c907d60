import { createReadStream } from "node:fs";
import * as z from "zod/mini";
import type { Curves, TrainingPoint } from "./data.ts";

/** For a curve: about one for each pixel of a chart. */
const MOST_POINTS = 600;
const LINE_FEED = 10;

/** JSON has null for a number that is not finite. */
const stepSchema = z.object({
  ...{ step: z.number(), loss: z.nullable(z.number()), learningRate: z.number() },
  ...{ targetTokens: z.number(), seconds: z.number() },
});
const validationSchema = z.object({ step: z.number(), validation: z.object({ loss: z.number(), bleu: z.number() }) });

/** A run of steps: its last one, and the sum and count of its finite losses. */
interface Bucket {
  last: z.infer<typeof stepSchema>;
  sum: number;
  count: number;
}

/** Follows a run's log. Each line is read once, and neighbouring steps are merged as the run grows. */
export class CurveReader {
  private bytesRead = 0;
  private stepsInBucket = 1;
  private buckets: Bucket[] = [];
  private readonly validations: Curves["validation"][number][] = [];

  constructor(private readonly log: string) {}

  async read(): Promise<Curves> {
    let rest = Buffer.alloc(0);
    for await (const chunk of createReadStream(this.log, { start: this.bytesRead })) {
      const bytes = Buffer.concat([rest, chunk]);
      const whole = bytes.lastIndexOf(LINE_FEED) + 1;
      for (const line of bytes.toString("utf8", 0, whole).split("\n").slice(0, -1)) this.addLine(line);
      this.bytesRead += whole;
      rest = bytes.subarray(whole);
    }
    const { buckets, validations } = this;
    const stride = Math.ceil(validations.length / MOST_POINTS);
    const { targetTokens = 0, seconds = 0 } = buckets.at(-1)?.last ?? {};
    return {
      training: buckets.map((bucket, i) => pointOf(bucket, buckets[i - 1])),
      validation: validations.filter((_, i) => (validations.length - 1 - i) % stride === 0),
      ...{ targetTokens, seconds },
    };
  }

  private addLine(line: string): void {
    const entry = parsed(line);
    const step = stepSchema.safeParse(entry).data;
    if (step) this.addBucket({ last: step, sum: step.loss ?? 0, count: step.loss === null ? 0 : 1 });
    const scores = step ? undefined : validationSchema.safeParse(entry).data;
    if (scores) this.validations.push({ step: scores.step, ...scores.validation });
    if (this.buckets.length > MOST_POINTS) {
      this.stepsInBucket *= 2;
      for (const bucket of this.buckets.splice(0)) this.addBucket(bucket);
    }
  }

  private addBucket(bucket: Bucket): void {
    const placeOf = ({ last }: Bucket): number => Math.ceil(last.step / this.stepsInBucket);
    const open = this.buckets.at(-1);
    if (open && placeOf(open) === placeOf(bucket)) {
      Object.assign(open, { last: bucket.last, sum: open.sum + bucket.sum, count: open.count + bucket.count });
    } else {
      this.buckets.push(bucket);
    }
  }
}

/** A line that a crash left damaged costs a point, and not the report. */
function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

function pointOf({ last, sum, count }: Bucket, before: Bucket | undefined): TrainingPoint {
  const { targetTokens = 0, seconds = 0 } = before?.last ?? {};
  const short = (value: number): number => Number(value.toPrecision(4));
  return {
    step: last.step,
    loss: count > 0 ? short(sum / count) : null,
    learningRate: short(last.learningRate),
    tokensPerSecond: Math.round((last.targetTokens - targetTokens) / (last.seconds - seconds)),
  };
}

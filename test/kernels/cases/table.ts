import type { Kernels } from "../../../src/backends/kernels.ts";
import type { Case } from "../harness.ts";
import * as activation from "./activation.ts";
import { adam } from "./adam.ts";
import * as attention from "./attention.ts";
import * as elementwise from "./elementwise.ts";
import * as embedding from "./embedding.ts";
import * as logits from "./logits.ts";
import { multiply } from "./multiply.ts";
import * as norm from "./norm.ts";
import * as ssru from "./ssru.ts";

/** The cases that every backend must pass, by kernel. */
export const CASE_TABLE: Record<keyof Kernels, Case[]> = {
  ...elementwise,
  multiply,
  ...activation,
  ...embedding,
  ...norm,
  ...attention,
  ...ssru,
  ...logits,
  adam,
};

import { afterAll, vi } from "vitest";

// Helpers such as `startHub` set variables, which the next file in this process must not find.
afterAll(() => void vi.unstubAllEnvs());

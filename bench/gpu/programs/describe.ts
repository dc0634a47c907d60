/** Says what a device is. */
import { text } from "node:stream/consumers";
import { openBackend } from "../../../src/backends/devices.ts";

const backend = await openBackend(JSON.parse(await text(process.stdin)));
console.log(JSON.stringify({ description: backend.description }));
backend.dispose();

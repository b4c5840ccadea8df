// Times the first page that compares two profiles, beside the first pages of both alone, each on a new server.
// Usage: node e2e/browser/first-comparison.js PROFILE PROFILE

import assert from "node:assert/strict";
import { linksOf } from "./comparisons.js";
import { serve } from "./harness.js";

const rounds = 7;

async function timePages(choose) {
  await using server = await serve(process.argv.slice(2));
  const links = choose(await linksOf(server, 2));
  const start = performance.now();
  for (const link of links) assert.match(await (await fetch(link)).text(), /data-value="/);
  return performance.now() - start;
}

const [alone, together] = [[], []];
for (let round = 0; round < rounds; round++) {
  alone.push(await timePages((links) => links.alone));
  together.push(await timePages((links) => [links.together]));
}
const median = (times) => `${times.toSorted((a, b) => a - b)[rounds >> 1].toFixed(0)} ms`;
console.log(`Medians of ${rounds}: both alone ${median(alone)}, their comparison ${median(together)}`);

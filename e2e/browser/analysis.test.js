import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertAccessible, corpus, launch, needsCorpus, scratch, serve, Viewer } from "./harness.js";

const browser = await launch();
after(() => browser.close());

/** Opens a copy of a trace that has no profile beside it. */
async function openTrace(t, name, change = () => {}) {
  const dir = join(scratch, name);
  for (const part of ["traces.otf2", "traces.def", "traces"]) {
    cpSync(join(corpus, "measured/waits", part), join(dir, part), { recursive: true });
  }
  execFileSync("chmod", ["-R", "u+w", dir]);
  change(dir);
  const server = await serve([dir]);
  t.after(() => server[Symbol.asyncDispose]());
  return { dir, viewer: await Viewer.open(browser, server.url) };
}

test("opening a trace analyses it, and writes nothing beside it", needsCorpus, async (t) => {
  const { dir, viewer } = await openTrace(t, "small");
  await viewer.row("metric", "Critical path").waitFor();
  assert.ok((await viewer.value("metric", "Delay costs")) > 1);
  assert.deepEqual(readdirSync(dir), ["traces", "traces.def", "traces.otf2"]);
  assert.deepEqual(viewer.errors, []);
});

test("a very large trace waits for a decision", needsCorpus, async (t) => {
  const { viewer } = await openTrace(t, "large", (dir) => truncateSync(join(dir, "traces/0.evt"), 900e6));
  await viewer.page.getByText(/^sbatch .*cubist analyze/).waitFor();
  await assertAccessible(viewer);
  await viewer.page.getByRole("button", { name: "Analyse it here" }).click();
  await viewer.row("metric", "Critical path").waitFor();
  assert.deepEqual(viewer.errors, []);
});

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after, test } from "node:test";
import { assertAccessible, binary, corpus, launch, needsCorpus, serve, Viewer } from "./harness.js";

const [browser, demo] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));

const plume = join(import.meta.dirname, "../../measure/demo/runs/plume");
const advise = (...args) => JSON.parse(execFileSync(binary, ["advise", "--format", "json", ...args]));
const advice = advise(plume);
const [worst] = advice.findings;

/** Opens a page, and waits for its findings. */
async function open(url, options) {
  const viewer = await Viewer.open(browser, url, options);
  await viewer.page.locator("#findings .all").waitFor();
  return viewer;
}

const explained = (viewer) => viewer.page.locator(".diagnosis li:has(dl) > button span").allTextContents();

test("the page leads with what advise prints, and a click shows the evidence", async () => {
  await using viewer = await open(demo.url);
  const strip = viewer.page.locator("#findings .strip");
  assert.equal(await strip.locator(".rating b").innerText(), `${Math.round(100 * advice.efficiencies.parallel)}%`);
  assert.deepEqual(
    await strip.locator(".loss").evaluateAll((losses) => losses.map((loss) => loss.title)),
    advice.findings.slice(0, 3).map((finding) => finding.title),
  );

  await viewer.click(strip.locator(".loss").first());
  assert.deepEqual(await explained(viewer), [worst.title]);
  await viewer.page.getByText(worst.advice).waitFor();
  assert.deepEqual(await viewer.selected("metric"), ["Computation"]);
  assert.deepEqual(await viewer.selected("call"), [worst.cause.callpath.at(-1)]);
  await assertAccessible(viewer);

  await viewer.click(viewer.page.locator("[data-do=show-loss]"));
  await viewer.reload();
  assert.deepEqual(await explained(viewer), [worst.title]);
  assert.deepEqual(await viewer.selected("metric"), ["Point-to-point"]);
  assert.ok((await viewer.selected("call")).includes(worst.loss.callpath.at(-1)));

  await viewer.press("call", "g");
  assert.deepEqual(await explained(viewer), [advice.findings[1].title]);
  await viewer.press("call", "f");
  assert.equal(await viewer.page.locator(".diagnosis").count(), 0);
});

test("the efficiencies follow the selected call path", async () => {
  await using viewer = await open(demo.url);
  await viewer.click(viewer.row("call", "advance_particles"));
  await viewer.press("call", "f");
  const shown = await viewer.page
    .locator(".diagnosis tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll("td")].map((cell) => +cell.dataset.value)));
  const part = advise(plume, "--region", "advance_particles").efficiencies;
  assert.deepEqual(
    shown,
    Object.entries(advice.efficiencies).map(([name, all]) => [
      all,
      advice.efficiencies_without_startup[name],
      part[name],
    ]),
  );
});

test("a finding's link opens its evidence, and one that is gone says so", needsCorpus, async () => {
  const path = `${corpus}/measured/waits`;
  const finding = advise(path).findings.find((f) => f.rule === "late-receiver");
  await using server = await serve([path]);
  await using viewer = await open(server.url, { viewport: { width: 1440, height: 1000 } });
  const follow = async (link) => {
    await viewer.page.goto(new URL(link, viewer.page.url()).href);
    await viewer.settled();
  };
  await follow(finding.link);
  assert.deepEqual(await explained(viewer), [finding.title]);
  assert.deepEqual(await viewer.selected("call"), ["MPI_Ssend"]);
  const waited = await viewer.value("call", "MPI_Ssend");
  assert.ok(Math.abs(waited - finding.seconds) < 1e-9, `the pane has ${waited} s, and the finding ${finding.seconds}`);

  await follow("?finding=gone");
  await viewer.page.getByText("no longer has that finding").waitFor();
});

test("a narrow page keeps the worst finding in sight", async () => {
  await using viewer = await open(demo.url, { viewport: { width: 390, height: 800 } });
  assert.equal(await viewer.page.locator("#findings .loss:visible").count(), 1);
  const { x, width } = await viewer.page.locator("#findings .all").boundingBox();
  assert.ok(x + width <= 390);
});

test("a run that is mostly start-up says so beside its efficiency", needsCorpus, async () => {
  const run = join(corpus, "measured/iterations");
  await using server = await serve([run]);
  await using viewer = await open(server.url);
  const without = Math.round(100 * advise(run).efficiencies_without_startup.parallel);
  assert.equal(await viewer.page.locator("#findings .rating .aside").innerText(), `${without}% without start-up`);
});

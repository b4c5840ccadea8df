import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { Viewer, assertAccessible, binary, corpus, launch, needsCorpus, scratch, serve } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const run = resolve(import.meta.dirname, "../../measure/demo/runs/plume");
const listOf = (server) => server.url.replace(/e\/[^/]*\?/, "?");
const titles = (viewer) => viewer.page.locator("#list .run :is(.title, strong)").allInnerTexts();
const button = (viewer, name) => viewer.page.getByRole("button", { name, exact: true });

/** Drags files and folders onto the page, as a file manager does. */
async function drop(viewer, ...files) {
  const devtools = await viewer.context.newCDPSession(viewer.page);
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await devtools.send("Input.dispatchDragEvent", {
      type,
      x: 500,
      y: 300,
      data: { items: [], files, dragOperationsMask: 1 },
    });
  }
}

test("a search and the filters narrow the list, and stay in the address", needsCorpus, async () => {
  await using server = await serve([`${corpus}/measured`]);
  await using viewer = await Viewer.open(browser, server.url);
  const { page } = viewer;
  await assertAccessible(viewer);
  await viewer.type("size>huge");
  await page.getByText("needs a number").waitFor();
  await page.getByLabel("Search").fill("no-such-run");
  await viewer.click(page.getByRole("link", { name: "Clear the search" }));
  const all = await titles(viewer);
  await viewer.click(page.getByRole("link", { name: "Experiment", exact: true }));
  assert.deepEqual((await titles(viewer)).toSorted(), all.toSorted());
  assert.match(page.url(), /sort=name/);

  await page.getByLabel("Search").fill("name:OMP-waits is:trace");
  await viewer.reload();
  assert.deepEqual(await titles(viewer), ["omp-waits"]);
  await page.getByLabel("Search").press("Enter");
  await page.locator(".reports").getByRole("link", { name: "profile.cubex" }).click();
  await page.locator("[aria-current]", { hasText: "profile.cubex" }).waitFor();
  assert.equal(await page.locator("h1").textContent(), "omp-waits");
});

test("a dropped folder and a chosen archive are listed, and what is wrong is told", async () => {
  const folder = mkdtempSync(join(scratch, "dropped-"));
  cpSync(run, join(folder, "größer"), { recursive: true });
  execFileSync("tar", ["czf", join(folder, "packed.tar.gz"), "-C", run, "."]);
  writeFileSync(join(folder, "broken.cubex"), "not a profile");
  writeFileSync(join(folder, "huge.cubex"), Buffer.alloc(31e6));
  await using server = await serve(["--max-upload", "30MB"]);
  await using viewer = await Viewer.open(browser, listOf(server));
  const { page } = viewer;
  viewer.tolerated = /status of 400/;

  await drop(viewer, join(folder, "größer"));
  await page.getByRole("link", { name: "größer" }).waitFor();
  const chooser = page.waitForEvent("filechooser");
  await button(viewer, "Upload").click();
  await (await chooser).setFiles(join(folder, "packed.tar.gz"));
  await page.getByRole("link", { name: "packed" }).waitFor();
  await drop(viewer, join(folder, "broken.cubex"));
  await page.locator("[data-outcome=failed]", { hasText: "broken.cubex: " }).waitFor();
  await drop(viewer, join(folder, "huge.cubex"));
  await page.locator("[data-outcome=failed]", { hasText: "at most 30" }).waitFor();
  await assertAccessible(viewer);
  assert.deepEqual((await titles(viewer)).toSorted(), ["größer", "packed", "plume", "plume-balanced", "plume-traced"]);

  await page.getByRole("link", { name: "Open" }).first().click();
  await page.getByRole("heading", { name: "größer" }).waitFor();
});

test("renaming, tagging, deleting and undoing reach a colleague's list", async () => {
  await using server = await serve();
  await using viewer = await Viewer.open(browser, listOf(server));
  await using colleague = await Viewer.open(browser, listOf(server));
  const { page } = viewer;
  const name = "<i>pushed</i>";
  execFileSync(binary, ["push", run, "--server", server.url, "--name", "first"]);

  await button(viewer, "Rename or tag first").click();
  await viewer.type(name);
  await page.getByLabel("Tags", { exact: true }).fill("gcc 14, slow");
  await assertAccessible(viewer);
  await page.keyboard.press("Enter");
  await colleague.click(colleague.page.getByRole("navigation").getByRole("link", { name: "gcc 14" }));
  assert.deepEqual(await titles(colleague), [name]);

  await page.getByLabel(`Tick ${name}`).check();
  await button(viewer, "Tag").click();
  await page.getByLabel("Remove").fill("slow");
  await page.keyboard.press("Enter");
  await page.locator(".tag", { hasText: "slow" }).waitFor({ state: "detached" });
  await button(viewer, "Delete").click();
  await colleague.page.getByText("No experiment matches").waitFor();
  await button(viewer, "Undo").click();
  await page.getByLabel(`Tick ${name}`).check();
  await button(viewer, "Delete").click();

  await viewer.click(page.getByRole("link", { name: "Trash" }));
  await page.getByLabel("Tick all that are shown").check();
  page.once("dialog", (question) => question.accept());
  await button(viewer, "Delete for good").click();
  await page.getByText("The trash is empty").waitFor();
});

test("runs that are ticked across searches are compared in that order", async () => {
  await using server = await serve();
  await using viewer = await Viewer.open(browser, listOf(server));
  const { page } = viewer;
  await page.getByLabel("Tick plume-balanced").check();
  assert.ok(await button(viewer, "Compare").isDisabled());
  await page.getByLabel("Search").fill("-name:balanced");
  await viewer.settled();
  assert.deepEqual((await titles(viewer)).toSorted(), ["plume", "plume-traced"]);
  await page.getByLabel("Tick plume", { exact: true }).check();
  await button(viewer, "Compare").click();
  await page.waitForURL(/\/compare\?run=plume-balanced-\w+&run=plume-\w+/);
  await page.getByRole("tree", { name: "Call tree" }).waitFor();
});

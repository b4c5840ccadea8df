import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { linksOf } from "./comparisons.js";
import { binary, launch, scratch, serve, Viewer } from "./harness.js";

const browser = await launch();
after(() => browser.close());

const program = join(scratch, "stages");
execFileSync("mpicc.openmpi", ["-g", "-o", program, join(import.meta.dirname, "stages.c")]);

const patience = 180_000;

/** Measures three ranks of stages.c in a folder. */
function measure(folder, flags = [], env = {}) {
  const mpirun = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "3"];
  const mca = { OMPI_MCA_mpi_yield_when_idle: "1", OMPI_MCA_pml: "ob1", OMPI_MCA_btl: "self,vader" };
  const run = spawn(binary, ["run", "-o", "out", ...flags, "--", ...mpirun, program], {
    cwd: folder,
    env: { ...process.env, ...mca, CUBIST_CACHE: join(scratch, "cache"), ...env },
    stdio: ["ignore", "inherit", "pipe"],
  });
  const exit = once(run, "exit");
  const lines = createInterface(run.stderr)[Symbol.asyncIterator]();
  return {
    tell: (stage) => writeFileSync(join(folder, stage), ""),
    status: async () => (await exit)[0],
    async link() {
      for await (const line of lines) if (line.includes("watch it at")) return /http:\S+/.exec(line)[0];
      throw new Error("the run printed no link");
    },
    async [Symbol.asyncDispose]() {
      run.kill();
      await exit;
    },
  };
}

async function watch(url, options) {
  const viewer = await Viewer.open(browser, url, options);
  viewer.page.setDefaultTimeout(patience);
  return viewer;
}

/** Waits until the number of a row is above what it is now. */
async function grows(viewer, axis, name) {
  const before = await viewer.value(axis, name);
  while ((await viewer.value(axis, name)) <= before) await viewer.page.waitForTimeout(50);
}

const timeout = 3 * patience;

test("a directory is followed from before the run to its finished profile", { timeout }, async () => {
  const folder = mkdtempSync(join(scratch, "followed-"));
  await using server = await serve(["--wait", join(folder, "out")]);
  await using viewer = await watch(server.url);
  const { page } = viewer;
  await page.getByRole("heading", { name: "Waiting for out" }).waitFor();

  await using run = measure(folder);
  await page.locator("#mark[data-state=live]").waitFor();
  await viewer.click(viewer.row("call", "MPI_Sendrecv"));
  await viewer.click(viewer.row("system", "MPI Rank 2"));
  await grows(viewer, "call", "MPI_Sendrecv");
  await page.locator(".trend polyline[points*=' ']").waitFor({ state: "attached" });
  await page.waitForURL(/system=~/);
  const [link, id] = [page.url(), await viewer.row("call", "MPI_Sendrecv").getAttribute("id")];

  await viewer.click(page.getByRole("button", { name: "Pause" }));
  const paused = await viewer.rows("call");
  run.tell("grow");
  {
    await using other = await watch(server.url);
    await other.row("call", "MPI_Allreduce").waitFor();
  }
  assert.deepEqual(await viewer.rows("call"), paused);
  await viewer.click(page.getByRole("button", { name: "Resume" }));
  await viewer.row("call", "MPI_Allreduce").waitFor();
  assert.notEqual(await viewer.row("call", "MPI_Sendrecv").getAttribute("id"), id);
  assert.deepEqual(await viewer.selected("call"), ["MPI_Sendrecv"]);
  assert.equal(page.url(), link);

  {
    await using low = await watch(`${server.url}&call.sort=name`, { viewport: { width: 1440, height: 390 } });
    const [body, top] = [low.page.locator("#call-body"), low.row("call", "MPI_Comm_rank")];
    await body.evaluate((element) => (element.scrollTop = 4 * 22));
    await low.settled();
    const before = await top.boundingBox();
    run.tell("hang"); // which adds a row above
    await low.page.waitForFunction(() => document.querySelector("#call-body").scrollTop === 5 * 22);
    assert.deepEqual(await top.boundingBox(), before);
  }
  await page.getByText(/^For \d\d:\d\d in$/).waitFor();
  assert.deepEqual(await page.locator(".stops button").allInnerTexts(), [
    "rank 1 stages",
    "ranks 0, 2 main › MPI_Barrier",
  ]);
  await viewer.press("call", "w");
  await viewer.row("call", "MPI_Sendrecv").and(page.locator("[data-value='0']")).waitFor();

  run.tell("finish");
  assert.equal(await run.status(), 0);
  await page.locator("#live").waitFor({ state: "hidden" });
  await page.waitForURL(/[?&]call=\d/);
  assert.ok((await viewer.value("call", "MPI_Sendrecv")) > 0);
  for (const address of [page.url(), link]) {
    await page.goto(address);
    await viewer.settled();
    assert.deepEqual(await viewer.selected("call"), ["MPI_Sendrecv"]);
    assert.deepEqual(await viewer.selected("system"), ["MPI Rank 2"]);
  }

  await viewer.tab("system", "Traffic");
  const { x, y, width, height } = await viewer.pane("system").locator("image").boundingBox();
  await page.mouse.move(x + width / 2, y + height / 6);
  await page.getByText(/^From rank 0 to rank 1/).waitFor();
  await page.mouse.click(x + width / 2, y + height / 6);
  await viewer.settled();
  await viewer.tab("system", "Tree");
  assert.deepEqual(await viewer.selected("system"), ["MPI Rank 0", "MPI Rank 1"]);
});

test("a streamed run outlives a restart of its server", { timeout }, async () => {
  const folder = mkdtempSync(join(scratch, "streamed-"));
  const env = { CUBIST_TOKEN: "a token for both" };
  await using first = await serve([], env);
  await using viewer = await watch(first.url);
  await using run = measure(folder, ["--server", first.url]);
  const link = await run.link();
  assert.doesNotMatch(link, /token/);
  await viewer.page.goto(link);
  await viewer.page.locator("#mark[data-state=live]").waitFor();
  await viewer.click(viewer.row("call", "MPI_Sendrecv"));

  await first[Symbol.asyncDispose]();
  await viewer.page.getByText("Reconnecting…").waitFor();
  run.tell("grow");
  await using second = await serve(["--listen", new URL(first.url).host, "--wait", join(folder, "next")], env);
  await viewer.row("call", "MPI_Allreduce").waitFor();
  assert.deepEqual(await viewer.selected("call"), ["MPI_Sendrecv"]);
  {
    await using list = await watch(second.url.replace(/e\/[^/]*\?/, "?"));
    await list.page.locator(".run").getByText("live", { exact: true }).waitFor(); // the list looks once a second
    assert.deepEqual(await list.page.locator(".run p:first-child > *").allInnerTexts(), [
      "out",
      "live",
      "next",
      "waiting",
    ]);
  }

  run.tell("finish");
  run.tell("hang");
  assert.equal(await run.status(), 0);
  await viewer.page.locator("#live").waitFor({ state: "hidden" });
  assert.deepEqual(await viewer.selected("call"), ["MPI_Sendrecv"]);
  viewer.tolerated = /WebSocket connection|ERR_CONNECTION_REFUSED|status of 404/;
});

test("a run is compared with a finished one while it goes on", { timeout }, async () => {
  const folders = ["a", "b"].map((name) => join(scratch, `compared-${name}`));
  for (const folder of folders) mkdirSync(folder);
  await using finished = measure(folders[0]);
  for (const stage of ["grow", "hang", "finish"]) finished.tell(stage);
  assert.equal(await finished.status(), 0);

  await using run = measure(folders[1]);
  await using server = await serve(["--wait", ...folders.map((folder) => join(folder, "out"))]);
  await using viewer = await watch((await linksOf(server, 2)).together);
  const { page } = viewer;
  await page.getByText("is still running").waitFor();
  const running = page.locator("#setup li", { hasText: "live" });
  if ((await running.getAttribute("data-role")) === "baseline") await viewer.press("call", "b");
  await viewer.row("call", "MPI_Allreduce").getByText("gone").waitFor();
  await grows(viewer, "call", "MPI_Sendrecv");
  await viewer.click(page.getByRole("button", { name: "Pause" }));
  await viewer.click(page.getByRole("button", { name: "Resume" }));

  for (const stage of ["grow", "hang", "finish"]) run.tell(stage);
  await running.waitFor({ state: "detached" });
  assert.equal(await page.getByText("is still running").count(), 0);
});

test("findings appear and grow during a run, and the chosen one stays open", { timeout }, async () => {
  const folder = mkdtempSync(join(scratch, "diagnosed-"));
  await using server = await serve(["--wait", join(folder, "out")]);
  await using viewer = await watch(server.url);
  await using run = measure(folder);
  const { page } = viewer;
  await page.locator("#findings .rating").waitFor();

  run.tell("hang");
  const loss = page.locator("#findings .loss", { hasText: /waits in MPI_Barrier, caused by .* on rank 1$/ });
  await viewer.click(loss);
  const stake = page.locator(".diagnosis dd").first();
  await stake.filter({ hasNotText: await stake.innerText() }).waitFor();
  assert.equal(await loss.getAttribute("aria-pressed"), "true");

  run.tell("finish");
  assert.equal(await run.status(), 0);
  await page.locator("#live").waitFor({ state: "hidden" });
  assert.equal(await loss.getAttribute("aria-pressed"), "true");
});

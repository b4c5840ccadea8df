// Starts the built binary and Chromium for the browser tests and the benchmark.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import axe from "axe-core";
import { chromium } from "playwright-core";

const project = resolve(import.meta.dirname, "../..");
export const corpus = resolve(project, process.env.CUBIST_CORPUS ?? "../shared/corpus");

/** The options of a test that reads the corpus. Where the corpus is required, its absence fails the test. */
export const needsCorpus = {
  skip: !existsSync(corpus) && !process.env.CUBIST_REQUIRE_CORPUS && `the corpus is absent from ${corpus}`,
};

export const scratch = mkdtempSync(join(tmpdir(), "cubist-"));
process.on("exit", () => rmSync(scratch, { recursive: true, maxRetries: 3 }));

export const binary = process.env.CUBIST_BINARY ?? join(scratch, "cubist");
if (!process.env.CUBIST_BINARY) execFileSync("go", ["build", "-o", binary, "./cmd/cubist"], { cwd: project });

/** Runs `cubist serve`, and returns its link and a way to stop it. */
export async function serve(args = [], env = {}) {
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0", ...args], {
    env: { ...process.env, XDG_DATA_HOME: mkdtempSync(join(scratch, "data-")), ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exit = once(server, "exit");
  const kill = () => server.kill();
  process.on("exit", kill);
  const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  if (!line) throw new Error("the server printed no link");
  return {
    url: /http:\S+/.exec(line)[0],
    pid: server.pid,
    /** Its memory, apart from mapped files. */
    megabytes: () => /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1] * 1024e-6,
    async [Symbol.asyncDispose]() {
      process.off("exit", kill);
      kill();
      await exit;
    },
  };
}

export const quantile = (times, share) =>
  times.toSorted((a, b) => a - b)[Math.ceil(share * times.length) - 1].toFixed(0);

export function launch() {
  const names = process.env.CHROMIUM ? [process.env.CHROMIUM] : ["chromium", "chromium-browser", "google-chrome"];
  const folders = process.env.PATH.split(delimiter);
  const executablePath = names.flatMap((name) => folders.map((folder) => resolve(folder, name))).find(existsSync);
  if (!executablePath) throw new Error("Chromium is missing; run `make chromium`");
  return chromium.launch({ executablePath });
}

export async function assertAccessible(viewer) {
  await viewer.page.evaluate(axe.source);
  const { violations } = await viewer.page.evaluate(() => window.axe.run({ runOnly: ["wcag2a", "wcag2aa"] }));
  assert.deepEqual(
    violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
    [],
  );
}

/** A viewer is one browser window. Closing it fails if the page logged an error. */
export class Viewer {
  errors = [];
  /** Matches the errors that a test brings about. */
  tolerated = /^$/;

  static async open(browser, url, options = {}) {
    const viewer = new Viewer();
    viewer.context = await browser.newContext({ viewport: { width: 1440, height: 860 }, ...options });
    viewer.page = await viewer.context.newPage();
    viewer.page.on("pageerror", (error) => viewer.errors.push(error.stack));
    viewer.page.on("console", (message) => message.type() === "error" && viewer.errors.push(message.text()));
    await viewer.page.goto(url);
    await viewer.settled();
    return viewer;
  }

  /** Waits until the server has answered all that the page has sent. */
  async settled() {
    await this.page.evaluate(async () => {
      const [frame, deadline] = [() => new Promise(requestAnimationFrame), performance.now() + 60_000];
      for (let quiet = 0; quiet < 2; quiet = document.body.ariaBusy === "false" ? quiet + 1 : 0) {
        if (!document.body.dataset.socket && !document.body.ariaBusy) return;
        if (performance.now() > deadline) throw new Error(`the page is still busy at ${location.search}`);
        await frame();
      }
      await new Promise(setTimeout); // the address is written after the frame
    });
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  pane(axis) {
    return this.page.locator(`.pane[data-pane=${axis}]`);
  }

  row(axis, name) {
    return this.pane(axis)
      .getByRole("treeitem")
      .filter({ has: this.page.getByText(name, { exact: true }) })
      .first();
  }

  async value(axis, name) {
    return Number(await this.row(axis, name).getAttribute("data-value"));
  }

  rows(axis) {
    return this.pane(axis)
      .getByRole("treeitem")
      .evaluateAll((rows) =>
        rows.map((row) => ({
          name: row.querySelector(".name").textContent,
          value: Number(row.dataset.value),
          level: Number(row.ariaLevel),
          selected: row.ariaSelected === "true",
          expanded: row.ariaExpanded === "true",
        })),
      );
  }

  async selected(axis) {
    return (await this.rows(axis)).filter((row) => row.selected).map((row) => row.name);
  }

  async click(locator, options) {
    await locator.click(options);
    await this.settled();
  }

  tab(axis, name) {
    return this.click(this.pane(axis).getByRole("tab", { name }));
  }

  /** Presses keys in a pane, or wherever the focus is if there is no axis. */
  async press(axis, ...keys) {
    if (axis) await this.page.locator(`#${axis}-body`).focus();
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settled();
    }
  }

  async type(text) {
    await this.page.keyboard.type(text);
    await this.settled();
  }

  async [Symbol.asyncDispose]() {
    await this.context.close();
    const errors = this.errors.filter((error) => !this.tolerated.test(error));
    if (errors.length > 0) throw new Error(`the page logged errors:\n${errors.join("\n")}`);
  }
}

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { Viewer, assertAccessible, launch, scratch, serve } from "./harness.js";

const [browser, demo] = await Promise.all([launch(), serve()]);
after(() => Promise.all([browser.close(), demo[Symbol.asyncDispose]()]));

const button = (viewer, name) => viewer.page.getByRole("button", { name, exact: true });
const heading = (viewer, name) => viewer.page.getByRole("heading", { name }).waitFor();
const panes = (viewer) => Promise.all(["metric", "call", "system"].map((axis) => viewer.rows(axis)));

/** Presses a button that makes a secret, and reads it from its field. */
async function issue(viewer, name, field) {
  await button(viewer, name).click();
  return viewer.page.getByRole("textbox", { name: field, exact: true }).inputValue();
}

async function share(sender, ...ticks) {
  await button(sender, "Share").click();
  for (const tick of ticks) await sender.page.getByLabel(tick).check();
  await sender.page.getByLabel("Who the link is for").fill("<b>Reviewer");
  return issue(sender, "Create link", "Link");
}

/** Waits for the page that says why access has ended. The browser logs each refusal on the way there. */
async function shutOut(viewer, title) {
  await heading(viewer, title);
  viewer.tolerated = /status of (401|410)|WebSocket connection/;
}

async function people(viewer) {
  await viewer.page.getByRole("link", { name: "cubist", exact: true }).click();
  await viewer.page.getByRole("link", { name: "People" }).click();
  await heading(viewer, "Tokens");
}

/** A site's proxy, which puts a server under a path and says who has signed in: here, whoever a cookie names. */
async function siteProxy({ prefix, strips, secret }) {
  const socketPath = join(scratch, `proxied-${strips}`);
  const forwarded = ({ url, method, headers }) => {
    const login = /login=(\w+)/.exec(headers.cookie ?? "")?.[1];
    const vouching = login ? { "x-remote-user": login, "x-cubist-proxy-secret": secret } : {};
    const path = strips ? url.slice(prefix.length) || "/" : url;
    return { socketPath, method, path, headers: { ...headers, host: "backend", ...vouching } };
  };
  const proxy = createServer((incoming, outgoing) => {
    if (!incoming.url.startsWith(prefix)) return void outgoing.writeHead(404).end();
    const onward = request(forwarded(incoming), (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  proxy.on("upgrade", (incoming, client) => {
    const [{ path, headers }, server] = [forwarded(incoming), connect(socketPath)];
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    server.write(`GET ${path} HTTP/1.1\r\n${lines.join("")}\r\n`);
    pipeline(client, server, client, () => client.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${proxy.address().port}${prefix}`;
  const secretFile = `${socketPath}.secret`;
  writeFileSync(secretFile, secret, { mode: 0o600 });
  return {
    url,
    flags: [
      `--listen=unix:${socketPath}`,
      `--url=${url}`,
      "--proxy-header=X-Remote-User",
      "--proxy-secret",
      secretFile,
    ],
    as: (value) => ({ storageState: { cookies: [{ name: "login", value, domain: "127.0.0.1", path: "/" }] } }),
    [Symbol.dispose]: () => proxy.close(),
  };
}

test("a guest sees what the sender saw, until the link is revoked", async () => {
  await using sender = await Viewer.open(browser, demo.url);
  await sender.press("call", "ArrowDown", "ArrowRight", "Enter");
  const seen = await panes(sender);
  await using guest = await Viewer.open(browser, await share(sender));
  await sender.page.getByText("Others cannot reach this server.").waitFor();
  await button(sender, "Revoke <b>Reviewer").waitFor();
  await assertAccessible(sender);

  assert.deepEqual(await panes(guest), seen);
  assert.equal(await button(guest, "Share").count(), 0);
  await guest.tab("call", "Source");
  assert.match(await guest.pane("call").textContent(), /source text was left out/);

  await button(sender, "Revoke <b>Reviewer").click();
  await shutOut(guest, "This link no longer works");
  await sender.page.locator("#new-link").waitFor({ state: "hidden" });
  await sender.page.keyboard.press("Escape");
  await sender.tab("call", "Source");
  await using trusted = await Viewer.open(browser, await share(sender, "Source text"));
  const source = (viewer) => viewer.page.locator("#call-body").textContent();
  assert.equal(await source(trusted), await source(sender));
});

test("an invited colleague has the role that an admin gives, until removed", async () => {
  await using admin = await Viewer.open(browser, demo.url);
  const experiment = admin.page.url();
  await people(admin);
  await using colleague = await Viewer.open(browser, await issue(admin, "Invite", "Invitation"));
  await assertAccessible(colleague);
  await colleague.page.getByLabel("Your name").fill("Ada <i>");
  await button(colleague, "Join").click();
  await heading(colleague, "Experiments");
  await colleague.page.goto(experiment);
  await button(colleague, "Share").click();
  await colleague.page.getByText("Only an editor can make a link").waitFor();
  await colleague.page.keyboard.press("Escape");

  await admin.reload();
  await assertAccessible(admin);
  await Promise.all([
    admin.page.waitForResponse(/\/people$/),
    admin.page.getByLabel("Role of Ada <i>").selectOption("editor"),
  ]);
  await using guest = await Viewer.open(browser, await share(colleague));

  admin.page.once("dialog", (question) => question.accept());
  await button(admin, "Remove Ada <i>").click();
  await shutOut(colleague, "This page needs the server’s token");
  await shutOut(guest, "This link no longer works");
});

for (const strips of [false, true]) {
  test(`everything works behind a proxy that ${strips ? "strips" : "keeps"} its path prefix`, async () => {
    using proxy = await siteProxy({ prefix: "/user/ada/proxy/7474", strips, secret: "known to the proxy alone" });
    await using server = await serve([...proxy.flags, "--proxy-role=editor"]);
    await using owner = await Viewer.open(browser, server.url);
    await owner.tab("call", "Flat");
    const page = owner.page.url().replace(/\/h\/[^/]+/, "");
    await using member = await Viewer.open(browser, page, proxy.as("grace"));
    assert.deepEqual(await panes(member), await panes(owner));

    const link = await share(member);
    assert.ok(link.startsWith(`${proxy.url}/s/`), link);
    await using guest = await Viewer.open(browser, link);
    assert.deepEqual(await panes(guest), await panes(owner));
    await people(owner);
    await owner.page.getByText("Signs in through the proxy as grace").waitFor();
    await button(owner, "Revoke <b>Reviewer").click();
    await shutOut(guest, "This link no longer works");
  });
}

test("the exported page has the view's values, and needs nothing else", async () => {
  await using sender = await Viewer.open(browser, demo.url);
  await button(sender, "Share").click();
  await sender.page.getByLabel("Source text").check();
  const [download] = await Promise.all([
    sender.page.waitForEvent("download"),
    sender.page.getByText("Download page").click(),
  ]);
  const file = join(scratch, download.suggestedFilename());
  await download.saveAs(file);
  assert.doesNotMatch(readFileSync(file, "utf8"), /<script|127\.0\.0\.1|\/h\/[\w-]{22}/);

  for (const [colorScheme, width] of [
    ["light", 1440],
    ["dark", 400],
  ]) {
    const options = { offline: true, colorScheme, viewport: { width, height: 800 } };
    await using reader = await Viewer.open(browser, pathToFileURL(file).href, options);
    for (const title of ["Flame graph", "Heat map", "Source"]) await heading(reader, title);
    const metrics = reader.page.getByRole("tree").first().getByRole("treeitem");
    assert.deepEqual(
      await metrics.evaluateAll((rows) => rows.map((row) => Number(row.dataset.value))),
      (await sender.rows("metric")).slice(0, 28).map((row) => row.value),
    );
    assert.equal(await reader.page.evaluate(() => document.documentElement.scrollWidth), width);
    await assertAccessible(reader);
  }
});

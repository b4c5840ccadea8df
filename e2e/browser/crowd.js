// Times a server's answers to many viewers of one profile, who each click once a second. One more has stopped reading.
// Each has both sockets of a page, and the first also leads a follower and writes notes.
// Usage: node e2e/browser/crowd.js [--viewers N] [--seconds N] PROFILE

import assert from "node:assert/strict";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { setInterval, setTimeout } from "node:timers/promises";
import { parseArgs } from "node:util";
import { quantile, scratch, serve } from "./harness.js";

const { values: options, positionals } = parseArgs({
  options: { viewers: { type: "string", default: "200" }, seconds: { type: "string", default: "30" } },
  allowPositionals: true,
});

await using server = await serve([positionals[0], "--data", join(scratch, "data")]);
const link = new URL(server.url);
const [home, run] = (link.origin + link.pathname).split("/e/");
const token = `token=${link.searchParams.get("token")}`;
const addresses = {
  panes: `${home}/e/${run}/socket?${token}`,
  company: (tab) => `${home}/together?run=${run}&tab=${tab}&${token}`,
};
const screen = { panes: Array(3).fill({ top: 0, rows: 26, width: 480, height: 580 }) };
const times = { Click: [], "Followed view": [], Note: [] };

let seed = 1;
const pick = (items) => items[(seed = (seed * 48271) % 2147483647) % items.length];

async function connect(address) {
  const socket = new WebSocket(address);
  await once(socket, "open");
  return socket;
}

/** Waits for a message that has some text. */
function hears(socket, text) {
  const { promise, resolve } = Promise.withResolvers();
  socket.onmessage = ({ data }) => data.includes(text) && resolve(data);
  return promise;
}

class Visitor {
  /** The items in sight, by pane. */
  rows = { metric: [], call: [], system: [] };

  static async arrive(tab) {
    const visitor = new Visitor();
    [visitor.panes, visitor.company] = await Promise.all([addresses.panes, addresses.company(tab)].map(connect));
    await visitor.act({ do: "open", arg: "" });
    return visitor;
  }

  async act(action) {
    this.panes.send(JSON.stringify({ action, screen }));
    const update = JSON.parse(await hears(this.panes, '"order":'));
    for (const fragment of update.fragments ?? []) {
      const pane = /^<div id="(\w+)-body"/.exec(fragment)?.[1];
      if (pane) this.rows[pane] = Array.from(fragment.matchAll(/ id="\w+-(\d+)"/g), ([, item]) => Number(item));
    }
    this.page = `e/${run}?${update.query}`;
  }

  async click() {
    const pane = pick(["metric", "call", "call", "system"]);
    assert.ok(this.rows[pane].length > 0, `no rows were found in the ${pane} pane`);
    await this.act({ do: pick(["select", "select", "toggle"]), pane, item: pick(this.rows[pane]) });
  }

  announce(more) {
    this.company.send(JSON.stringify({ page: this.page, title: this.page.slice(-60), ...more }));
  }
}

/** Sends actions for ever, and reads no answer. */
async function stall() {
  const headers = { connection: "Upgrade", upgrade: "websocket", "sec-websocket-version": 13 };
  const upgrading = request(addresses.panes, { headers: { ...headers, "sec-websocket-key": btoa("x".repeat(16)) } });
  const [, socket] = await once(upgrading.end(), "upgrade");
  socket.pause().on("error", () => socket.destroy());
  for await (const command of setInterval(10, ["expand-all", "collapse-all"])) {
    const text = Buffer.from(JSON.stringify({ action: { do: pick(command), pane: "call" }, screen }));
    socket.write(Buffer.concat([Buffer.of(0x81, 0xfe, text.length >> 8, text.length, 0, 0, 0, 0), text]));
  }
}

/** Does something once a second, and notes how long it took. */
async function keepDoing(name, act, afterwards) {
  await setTimeout(pick(Array.from({ length: 1000 }, (_, delay) => delay)));
  for await (const taken of setInterval(1000, times[name])) {
    const start = performance.now();
    await act();
    taken.push(performance.now() - start);
    afterwards?.();
  }
}

const [leader, follower] = [await Visitor.arrive("leader"), await Visitor.arrive("follower")];
const news = hears(follower.company, "data-follow");
leader.announce();
follower.announce({ following: /data-follow=\\"(\w+)/.exec(await news)[1] });
const crowd = [];
while (crowd.length < Number(options.viewers)) crowd.push(await Visitor.arrive(crowd.length));

stall();
for (const visitor of crowd) {
  keepDoing("Click", visitor.click.bind(visitor), visitor.announce.bind(visitor));
}
keepDoing("Followed view", async () => {
  await leader.click();
  const mark = `&mark=${times["Followed view"].length}`;
  leader.announce({ page: leader.page + mark });
  await follower.act({ do: "open", arg: JSON.parse(await hears(follower.company, mark)).leader.split("?")[1] });
});
keepDoing("Note", async () => {
  const text = `note ${times.Note.length}.`;
  const body = JSON.stringify({ text, page: leader.page });
  await Promise.all([
    hears(crowd[0].company, text),
    fetch(`${home}/api/notes?run=${run}&${token}`, { method: "POST", body }),
  ]);
});

const memory = [];
for (let tenth = 0; tenth < 10; tenth++) {
  await setTimeout(Number(options.seconds) * 100);
  memory.push(server.megabytes().toFixed(0));
}
console.log("| What | Times | Median | 95% | Longest |\n| --- | --- | --- | --- | --- |");
for (const [name, taken] of Object.entries(times)) {
  console.log(
    `| ${name} | ${taken.length} | ${[0.5, 0.95, 1].map((share) => `${quantile(taken, share)} ms`).join(" | ")} |`,
  );
}
console.log(`\nMemory after each tenth of the time: ${memory.join(", ")} MB`);
process.exit();

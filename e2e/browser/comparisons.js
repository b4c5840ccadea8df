// Finds the addresses of a server's runs and of their comparison.

import { setTimeout } from "node:timers/promises";

/** Waits until the library has summarized some runs, and returns links that carry the token, in the order of titles. */
export async function linksOf(server, count, names = /./) {
  const token = new URL(server.url).searchParams.get("token");
  const home = new URL(/data-home="(.*?)"/.exec(await (await fetch(server.url)).text())[1], server.url);
  const link = (page, ...runs) =>
    `${home}${page}?${new URLSearchParams([...runs.map((id) => ["run", id]), ["token", token]])}`;
  for (;;) {
    const answer = await fetch(`${home}compare/candidates`, { headers: { Authorization: `Bearer ${token}` } });
    const runs = [...(await answer.text()).matchAll(/value="([^"]*)"> <span>([^<]*)<\/span> <small>[^<]*·/g)];
    const ids = runs
      .filter((run) => names.test(run[2]))
      .sort((a, b) => a[2].localeCompare(b[2]))
      .map((run) => run[1]);
    if (ids.length >= count) return { alone: ids.map((id) => link(`e/${id}`)), together: link("compare", ...ids) };
    await setTimeout(50);
  }
}

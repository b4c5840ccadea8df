// Finds the addresses of a server's timelines.

/** Returns links that carry the token, by the names of their experiments. */
export async function timelinesOf(server) {
  const url = new URL(server.url);
  const home = new URL(/^\/h\/[^/]+\//.exec(url.pathname)[0], url);
  const { experiments } = await (await fetch(`${home}api/experiments${url.search}`)).json();
  return Object.fromEntries(experiments.map(({ id, name }) => [name, `${home}e/${id}/timeline${url.search}`]));
}

// Calls the server's JSON API.

import { address } from "./home.js";

/**
 * @param {string} method
 * @param {string} path such as "api/links"
 * @param {unknown} [body]
 * @returns {Promise<any>} the answer; a failure is thrown with a message for the user
 */
export async function api(method, path, body) {
  const answer = await fetch(address(path), { method, body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer.");
  });
  const result = await answer.json().catch(() => ({}));
  if (!answer.ok) throw new Error(result.error ?? `The server answers ${answer.status}.`);
  return result;
}

// Asks the server about the view. The types are those of package lanes.

import { shownQuery } from "../address.js";
import { one } from "../dom.js";
import { leaveIfShutOut } from "../home.js";

/**
 * @typedef {object} Lane
 * @property {"title" | "row" | "stack" | "counter"} type
 * @property {number} run
 * @property {number} location
 * @property {number} [level]
 * @property {number} y
 * @property {number} height
 * @property {string} [label]
 * @property {boolean} [worker]
 * @property {boolean} [unfolded]
 * @property {number} [columns]
 * @property {number} [planes]
 * @property {number} [offset]
 * @property {number[]} [spans]
 *
 * @typedef {[number, number]} Point
 * @typedef {{from: Point, to: Point, about: string[]}} Arrow
 * @typedef {{left: number, right: number, y: number, height: number, visit?: string, times?: [number, number]}} Box
 *
 * @typedef {object} Frame
 * @property {[number, number]} shown
 * @property {[number, number]} extent
 * @property {[number, number]} opening
 * @property {number} tick
 * @property {number} progress
 * @property {boolean} changing
 * @property {boolean} rough
 * @property {boolean} complete
 * @property {number} locations
 * @property {number[]} unfolded
 * @property {string} remark
 * @property {string} matches
 * @property {Lane[]} lanes
 * @property {Lane} [overview]
 * @property {{text: string, kind: number, shade: number}[]} names
 * @property {Arrow[]} arrows
 * @property {{points: Point[], root?: Point}[]} collectives
 * @property {Box[]} waits
 * @property {Point[][]} critical
 * @property {Box[]} rare
 * @property {Box} [picked]
 * @property {Arrow} [cause]
 * @property {Uint8Array} planes
 * @property {number} width
 * @property {number} height
 * @property {boolean} searching
 */

/**
 * @param {string} what
 * @param {Record<string, string | number>} more parameters
 * @param {AbortSignal} [signal]
 * @returns {Promise<Response>}
 */
export async function ask(what, more, signal) {
  const extra = Object.entries(more).map(([key, value]) => `${key}=${value}`);
  const answer = await fetch(`${location.pathname}/${what}?${[shownQuery(), ...extra].join("&")}`, { signal });
  if (answer.ok) return answer;
  await leaveIfShutOut();
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  throw new Error(page.querySelector(".problem p")?.textContent ?? answer.statusText, { cause: "refused" });
}

export function canvasSize() {
  const stage = one("#stage");
  return { width: Math.max(16, stage.clientWidth), height: Math.max(16, stage.clientHeight) };
}

/**
 * @param {Record<string, number>} more parameters
 * @param {AbortSignal} [signal]
 * @returns {Promise<Frame>}
 */
export async function fetchFrame(more, signal) {
  const [size, searching] = [canvasSize(), Boolean(new URLSearchParams(shownQuery()).get("find")?.trim())];
  const bytes = await (await ask("frame", { ...size, ...more }, signal)).bytes();
  const end = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)));
  return { ...header, ...size, searching, planes: bytes.subarray(end) };
}

/** Has some work done. A request while it is under way has it done once more afterwards. */
export class Errand {
  busy = false;
  done = Promise.resolve();
  #again = false;

  /** @param {() => Promise<void>} work */
  constructor(work) {
    this.work = work;
  }

  request() {
    this.#again = true;
    if (!this.busy) this.done = this.#run();
  }

  async #run() {
    try {
      for (this.busy = true; this.#again; await this.work()) this.#again = false;
    } finally {
      this.busy = false;
    }
  }
}

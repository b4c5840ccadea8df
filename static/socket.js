// The line to the server. One action is on its way at a time, so a slow link drops stale ones and never piles them up.

import { leaveIfShutOut } from "./home.js";

/**
 * @typedef {object} Action what the viewer did; see explore.Action
 * @property {string} do
 * @property {string} [pane]
 * @property {number} [item]
 * @property {string} [arg]
 * @property {boolean} [add]
 * @property {boolean} [extend]
 * @property {boolean} [twin]
 * @property {{X0: number, Y0: number, X1: number, Y1: number}} [box]
 * @property {Record<string, FormDataEntryValue>} [draft]
 * @property {object[]} [spots]
 */

/**
 * @typedef {object} Update the server's answer; see views.Update
 * @property {string[]} [fragments]
 * @property {string[]} [order]
 * @property {string} [query]
 * @property {Record<string, number>} [scroll]
 * @property {Record<string, number>} [shift]
 * @property {string[]} [notices]
 * @property {string} [toast]
 * @property {string} [copy]
 * @property {string} [tip]
 * @property {string} [open]
 * @property {string} [close]
 * @property {object} [spot]
 * @property {boolean} [renumbered]
 * @property {boolean} [newer] it answers no action, and says that a running experiment has moved on
 */

/**
 * @typedef {object} Request
 * @property {Action} action
 * @property {boolean} fleeting it gives way to a later one of its kind, and makes no step in the history
 * @property {boolean} [outdated] the rows have been numbered afresh since it was aimed at one
 */

/**
 * @typedef {object} Page
 * @property {() => object} screen
 * @property {() => string} query of the view that the page shows
 * @property {(update: Update, request: Request) => void} apply
 * @property {() => boolean} holdsStill whether newer values should wait
 * @property {(connected: boolean) => void} status
 */

const slowAfter = 150;
const holdFor = 100;
const firstRetry = 250;
const lastRetry = 4000;

/** @type {Request[]} */
const queue = [];
/** @type {Request | undefined} */
let sent;
/** @type {WebSocket} */
let socket;
/** @type {Page} */
let page;
let retry = firstRetry;
let slowTimer = 0;
let holdTimer = 0;
let newer = false;

/**
 * Connects, and does so again whenever the line drops.
 * @param {Page} owner
 * @param {"open" | "resume"} [greeting]
 */
export function connect(owner, greeting = "open") {
  page = owner;
  socket = new WebSocket(document.body.dataset.socket ?? "");
  socket.onopen = () => {
    queue.unshift({ action: { do: greeting, arg: page.query() }, fleeting: true });
    sendNext();
  };
  socket.onmessage = (message) => {
    const [update, request] = [/** @type {Update} */ (JSON.parse(message.data)), /** @type {Request} */ (sent)];
    if (update.newer) {
      newer = true;
      sendNext();
      return;
    }
    if (update.renumbered) for (const waiting of queue) waiting.outdated = true;
    retry = firstRetry;
    page.status(true);
    try {
      page.apply(update, request);
    } finally {
      settle();
      sendNext();
    }
  };
  socket.onclose = (event) => {
    settle();
    page.status(false);
    leaveIfShutOut(event);
    setTimeout(() => connect(owner, "resume"), retry);
    retry = Math.min(lastRetry, 2 * retry);
  };
}

/**
 * Sends an action as soon as those before it are answered.
 * @param {Action} action
 * @param {boolean} [fleeting]
 */
export function send(action, fleeting = false) {
  const last = queue.at(-1);
  if (fleeting && last?.fleeting && last.action.do === action.do && last.action.pane === action.pane) queue.pop();
  queue.push({ action, fleeting });
  document.body.ariaBusy = "true";
  sendNext();
}

/** @returns {boolean} whether an action waits to be sent */
export function isBehind() {
  return queue.length > 0;
}

function sendNext() {
  if (sent || socket?.readyState !== WebSocket.OPEN) return;
  const asked = queue.shift();
  document.body.ariaBusy = String(asked !== undefined);
  sent = asked ?? advance();
  if (!sent) return;
  socket.send(JSON.stringify({ action: sent.action, outdated: sent.outdated, screen: page.screen() }));
  if (asked) slowTimer = setTimeout(() => document.body.classList.add("slow"), slowAfter);
}

/** @returns {Request | undefined} the request for newer values, if it is due. It never goes before the viewer's. */
function advance() {
  clearTimeout(holdTimer);
  if (newer && page.holdsStill()) holdTimer = setTimeout(sendNext, holdFor);
  else if (newer) {
    newer = false;
    return { action: { do: "advance" }, fleeting: true };
  }
  return undefined;
}

function settle() {
  sent = undefined;
  clearTimeout(slowTimer);
  document.body.classList.remove("slow");
}

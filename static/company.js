// Other viewers of the page: shows where they are, tells them where this one is, and follows one of them.

import { shownQuery } from "./address.js";
import { all, around, one } from "./dom.js";
import { address, leaveIfShutOut } from "./home.js";
import { swap } from "./morph.js";
import { describeDraft, showNoteTimes, watchNotes } from "./notes.js";

/**
 * @typedef {object} Host a page whose view is its address
 * @property {(query: string, fleeting: boolean) => void} open goes to a view
 * @property {() => string} title says what the page selects
 * @property {() => Promise<object>} spot names that, for a note; see view.Spot
 * @property {(spots: object[]) => void} [markNotes]
 */

/**
 * @typedef {object} Update see views.CompanyUpdate
 * @property {string[]} fragments
 * @property {{row: string, name: string, colleague: string}[]} [badges]
 * @property {string} [leader]
 * @property {object[]} [spots]
 */

const [firstRetry, lastRetry] = [250, 4000];
const [tabKey, followingKey, nicknameKey] = ["cubist-tab", "cubist-following", "cubist-nickname"];

/** @type {Host} */
let host;
/** @type {WebSocket} */
let socket;
/** @type {NonNullable<Update["badges"]>} */
let badges = [];
let retry = firstRetry;
let announced = "";
let following = sessionStorage.getItem(followingKey) ?? "";
let leader = "";

/** @returns {string} the address of the view, relative to the visitor's home */
function here() {
  return location.pathname.slice(address("").length) + (shownQuery() && `?${shownQuery()}`);
}

/**
 * Goes to a view, without loading the page anew if it is of the same runs.
 * @param {string} page
 * @param {boolean} fleeting
 */
function visit(page, fleeting) {
  const [now, then] = [here(), page].map((each) => new URL(address(each), location.href));
  const runs = (/** @type {URL} */ url) => url.pathname + url.searchParams.getAll("run").join();
  if (runs(now) !== runs(then)) {
    sessionStorage.setItem(followingKey, following);
    location.assign(then);
  } else if (now.search !== then.search) host.open(then.search.slice(1), fleeting);
}

/** @param {string} colleague an ID, or "" for nobody */
function follow(colleague) {
  [following, leader] = [colleague, ""];
  announce();
}

function announce() {
  const rows = all("[role=tree]:not([id$=-twin])")
    .map((tree) => one("[data-cursor][aria-selected=true]", tree) ?? one("[aria-selected=true]", tree))
    .filter(Boolean)
    .map((row) => ({ id: row.id, name: one(".name", row).textContent }));
  const nickname = localStorage.getItem(nicknameKey) ?? "";
  const message = JSON.stringify({ page: here(), title: host.title(), rows, following, nickname });
  if (message !== announced && socket.readyState === WebSocket.OPEN) socket.send((announced = message));
}

function showBadges() {
  for (const badge of all("[role=treeitem] > .face")) badge.remove();
  for (const { row, name, colleague } of badges) {
    const label = document.getElementById(row)?.querySelector(".name");
    if (label?.textContent === name) label.after(one(`#${colleague} .face`).cloneNode(true));
  }
}

/** @param {Update} update */
function apply(update) {
  if (update.leader && following && update.leader !== leader) visit((leader = update.leader), true);
  for (const fragment of update.fragments) swap(fragment, true);
  badges = update.badges ?? badges;
  showBadges();
  if (!update.spots) return;
  showNoteTimes();
  host.markNotes?.(update.spots);
}

function connect() {
  socket = new WebSocket(address(`together?${one("#company").dataset.runs}&tab=${sessionStorage.getItem(tabKey)}`));
  socket.onopen = () => {
    [announced, retry] = ["", firstRetry];
    announce();
  };
  socket.onmessage = (message) => apply(JSON.parse(message.data));
  socket.onclose = (event) => {
    leaveIfShutOut(event);
    setTimeout(connect, retry);
    retry = Math.min(lastRetry, 2 * retry);
  };
}

/**
 * The host calls this after each change to what it shows.
 * @param {boolean} own whether this viewer has moved, as opposed to being led
 */
export function moved(own) {
  if (own) following = "";
  announce();
  showBadges();
  describeDraft(host.title());
}

/** @param {Host} page */
export function joinCompany(page) {
  host = page;
  sessionStorage.removeItem(followingKey);
  sessionStorage.setItem(tabKey, sessionStorage.getItem(tabKey) ?? crypto.getRandomValues(new Uint32Array(4)).join(""));
  document.addEventListener("click", (event) => {
    const colleague = around(event, "[data-follow]")?.dataset.follow;
    if (colleague) follow(colleague === following ? "" : colleague);
    const view = around(event, "a[data-page]")?.dataset.page;
    if (!view || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow("");
    visit(view, false);
  });
  addEventListener("popstate", () => follow(""));
  const nickname = /** @type {HTMLInputElement | null} */ (document.getElementById("nickname"));
  if (nickname) {
    nickname.value = localStorage.getItem(nicknameKey) ?? "";
    nickname.oninput = () => {
      localStorage.setItem(nicknameKey, nickname.value);
      announce();
    };
  }
  watchNotes(async () => ({ page: here(), spot: await host.spot() }));
  describeDraft(host.title());
  connect();
}

// Typed access to the page.

/**
 * Returns an element that the page is known to have.
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement}
 */
export function one(selector, within = document) {
  return /** @type {HTMLElement} */ (within.querySelector(selector));
}

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
export function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Returns the nearest element at or above an event's target that matches.
 * @param {Event} event
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function around(event, selector) {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

/**
 * @param {string} id
 * @returns {HTMLDialogElement}
 */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (document.getElementById(id));
}

/**
 * Shows a popover with its corner at a point, or as near to it as the window allows.
 * @param {HTMLElement} popover
 * @param {number} x
 * @param {number} y
 */
export function showAt(popover, x, y) {
  const margin = 8;
  Object.assign(popover.style, { left: "0", top: "0" });
  popover.togglePopover(true);
  popover.style.left = `${Math.max(margin, Math.min(x, innerWidth - popover.offsetWidth - margin))}px`;
  popover.style.top = `${Math.max(margin, Math.min(y, innerHeight - popover.offsetHeight - margin))}px`;
}

/**
 * Moves the mark in a list of options by some steps, round and round.
 * @param {HTMLElement} list
 * @param {HTMLElement} field which controls the list
 * @param {number} step 0 marks the first option
 */
export function markOption(list, field, step) {
  const options = all("[role=option]", list);
  const from = step === 0 ? 0 : options.findIndex((option) => option.ariaSelected === "true");
  const marked = options.at((from + step) % options.length);
  for (const option of options) option.ariaSelected = String(option === marked);
  field.setAttribute("aria-activedescendant", marked?.id ?? "");
  marked?.scrollIntoView({ block: "nearest" });
}

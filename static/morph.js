// Changes the page into the server's markup in place, so that focus, scrolling and open lists survive.

/**
 * Makes the element with the fragment's id look like the fragment.
 * @param {string} html
 * @param {boolean} typing whether the server has yet to see what is in the focused field
 */
export function swap(html, typing) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const wanted = /** @type {Element} */ (template.content.firstElementChild);
  const present = /** @type {Element} */ (document.getElementById(wanted.id));
  if (wanted instanceof HTMLFormElement) present.replaceWith(wanted);
  else morph(present, wanted, typing);
}

/**
 * @param {Node} present
 * @param {Node} wanted of the same name and id
 * @param {boolean} typing
 */
function morph(present, wanted, typing) {
  if (!(present instanceof Element && wanted instanceof Element)) {
    if (present.nodeValue !== wanted.nodeValue) present.nodeValue = wanted.nodeValue;
    return;
  }
  const value = fieldValue(wanted);
  if (value === undefined && present.isEqualNode(wanted)) return;
  copyAttributes(present, wanted);
  morphChildren(present, wanted, typing);
  if (value !== undefined && value !== fieldValue(present) && !(typing && present === document.activeElement)) {
    /** @type {HTMLInputElement} */ (present).value = value;
  }
}

/**
 * @param {Element} element
 * @returns {string | undefined}
 */
function fieldValue(element) {
  return element instanceof HTMLInputElement || element instanceof HTMLSelectElement ? element.value : undefined;
}

/**
 * @param {Element} present
 * @param {Element} wanted
 */
function copyAttributes(present, wanted) {
  for (const name of present.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) present.removeAttribute(name);
  }
  for (const name of wanted.getAttributeNames()) {
    const value = /** @type {string} */ (wanted.getAttribute(name));
    if (present.getAttribute(name) !== value) present.setAttribute(name, value);
  }
}

/**
 * Children keep their order in every list that the server draws, or else are drawn anew.
 * @param {Element} present
 * @param {Element} wanted
 * @param {boolean} typing
 */
function morphChildren(present, wanted, typing) {
  const children = [...wanted.childNodes];
  const ids = new Set(children.map(idOf));
  for (const child of [...present.children]) {
    if (child.id && !ids.has(child.id)) child.remove();
  }
  let next = present.firstChild;
  for (const child of children) {
    if (next && next.nodeName === child.nodeName && idOf(next) === idOf(child)) {
      morph(next, child, typing);
      next = next.nextSibling;
    } else {
      present.insertBefore(child, next);
    }
  }
  while (next) {
    const surplus = next;
    next = next.nextSibling;
    surplus.remove();
  }
}

/**
 * @param {Node} node
 * @returns {string}
 */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

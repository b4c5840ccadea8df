// Changes the page into the server's markup in place, so that focus, scrolling and open lists survive.

/**
 * Makes the element with the fragment's id look like the fragment. A part that is marked `data-kept` stays as it is.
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
 * @param {Node} wanted of the same name
 * @param {boolean} typing
 */
function morph(present, wanted, typing) {
  if (!(present instanceof Element && wanted instanceof Element)) {
    if (present.nodeValue !== wanted.nodeValue) present.nodeValue = wanted.nodeValue;
    return;
  }
  if (wanted.hasAttribute("data-kept")) return;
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
 * A child stays if its id does. One whose id is gone is reused for a new one, which costs far less than making that.
 * @param {Element} present
 * @param {Element} wanted
 * @param {boolean} typing
 */
function morphChildren(present, wanted, typing) {
  const children = [];
  for (let child = wanted.firstChild; child; child = child.nextSibling) children.push(child);
  const keyed = present.firstElementChild?.id ? children : [];
  const [had, wants] = [new Set(keyed.length ? [...present.children].map(idOf) : []), new Set(keyed.map(idOf))];
  let next = present.firstChild;
  const drop = () => {
    const surplus = /** @type {ChildNode} */ (next);
    next = surplus.nextSibling;
    surplus.remove();
  };
  for (const child of children) {
    const id = idOf(child);
    while (next && had.has(id) && !wants.has(idOf(next))) drop();
    if (next?.nodeName === child.nodeName && (idOf(next) === id || !wants.has(idOf(next)))) {
      morph(next, child, typing);
      next = next.nextSibling;
    } else {
      present.insertBefore(child, next);
    }
  }
  while (next) drop();
}

/**
 * @param {Node} node
 * @returns {string}
 */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

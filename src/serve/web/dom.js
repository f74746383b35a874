// Making and finding elements. Text only ever enters the page as text.

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function input(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} content
 */
export function make(tag, className, ...content) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...content);
  return made;
}

/**
 * @param {string} href
 * @param {string} className
 * @param {(string | Node)[]} content
 */
export function anchor(href, className, ...content) {
  const made = make("a", className, ...content);
  made.setAttribute("href", href);
  return made;
}

/**
 * Takes any number of children, which spread arguments do not.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
  return parent;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {string} message empty for none */
export function complain(message) {
  if (element("problem").textContent !== message) element("problem").textContent = message;
  element("problem").hidden = !message;
}

/**
 * Runs `action` on an event, and shows its failure.
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: Event) => unknown} action
 */
export function on(target, type, action) {
  target.addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    try {
      complain("");
      await action(event);
    } catch (error) {
      complain(messageOf(error));
    }
  });
}

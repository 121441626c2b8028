// Building elements. A string only ever becomes a text node or an attribute's value, never markup.

export const h = (selector, ...parts) => build((tag) => document.createElement(tag || "div"), selector, parts);
export const svg = (selector, ...parts) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, parts);

function build(create, selector, parts) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes);
  if (parts[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(parts.shift())) {
      if (typeof value === "function") element.addEventListener(name.slice(2), value);
      else if (value === true) element.setAttribute(name, "");
      else if (value !== false && value != null) element.setAttribute(name, value);
    }
  }
  return fill(element, parts);
}

export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== false && child !== "");
  element.replaceChildren(...shown);
  return element;
}

/** Fill an element whose controls are built anew, and keep the keyboard on the one with the same data-key. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
  return element;
}

/** Move the keyboard to the element that `arriving` gives, unless the user has taken it elsewhere by then. */
export async function focusOnArrival(arriving) {
  const before = document.activeElement;
  const element = await arriving;
  if ([before, document.body].includes(document.activeElement)) element?.focus();
}

export function speak(text) {
  document.getElementById("spoken").textContent = text;
}

/** Call `step` now, and again after the milliseconds that it returns, until the signal aborts. */
export async function repeat(signal, step) {
  while (!signal.aborted) {
    const pause = await step();
    if (!pause) return;
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

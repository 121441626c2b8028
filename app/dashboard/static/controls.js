// The fields of a run's form. Each has an element, and can get and set its value. An empty one gives undefined.

import { h } from "./dom.js";
import { field } from "./parts.js";

export function text(label, attributes, hint, tag = "input") {
  const input = h(tag, attributes);
  return {
    element: field(label, input, hint),
    get: () => input.value.trim() || undefined,
    set: (value) => (input.value = value),
  };
}

export const model = (label, hint) =>
  text(label, { list: "models", placeholder: "The server's default", spellcheck: "false" }, hint);

function converted(control, read, write = String) {
  return { ...control, get: () => control.get() && read(control.get()), set: (value) => control.set(write(value)) };
}

export const whole = (label, attributes, hint) =>
  converted(text(label, { type: "number", ...attributes }, hint), Number);

const parts = (written) =>
  written
    .split(",")
    .map((part) => part.trim())
    .filter(Boolean);

export const names = (label, attributes) => converted(text(label, attributes), parts, (all) => all.join(", "));

export const countsText = (all) =>
  Object.entries(all)
    .map((entry) => entry.join("="))
    .join(", ");

export function counts(label, attributes) {
  const entry = (part) => {
    const found = part.match(/^(.+?)\s*=\s*(\d+)$/);
    if (!found) throw new Error(`${label}: write a class and a whole number, such as Person=20, not “${part}”.`);
    return [found[1], Number(found[2])];
  };
  return converted(text(label, attributes), (written) => Object.fromEntries(parts(written).map(entry)), countsText);
}

export function choice(label, values) {
  const select = h(
    "select",
    values.map((value) => h("option", value)),
  );
  return { element: field(label, select), get: () => select.value, set: (value) => (select.value = value) };
}

export function check(label, [off, on], checked = false) {
  const box = h("input", { type: "checkbox", checked });
  return {
    element: h("label.check", box, label),
    get: () => (box.checked ? on : off),
    set: (value) => (box.checked = value === on),
  };
}

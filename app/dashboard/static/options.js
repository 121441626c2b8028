// What a run was given, in the words of its form.

import { countsText } from "./controls.js";
import { h } from "./dom.js";
import { clipped, number, titled } from "./words.js";

const NAMES = {
  from_data: "Data to complete",
  documents: "Background",
  max_calls: "Most model calls",
  prompt: "Scenario",
  api: "API model",
  local: "Local model",
  save_recipe: "Saves a recipe",
};
// The title has these.
const IN_TITLE = ["ontologies", "shapes", "source", "target", "old", "new"];

function written(value, name) {
  if (Array.isArray(value)) return value.map(written).join(", ");
  if (typeof value === "number") return name === "seed" ? `${value}` : number(value);
  return value instanceof Object ? (value.name ?? countsText(value)) : `${value}`;
}

function described(options) {
  const entry = ([name, value]) => {
    if (name === "review") return ["Stops for approval", ""];
    return [NAMES[name] ?? titled(name), value === true ? "" : written(value, name)];
  };
  return Object.entries(options)
    .filter(([name]) => !IN_TITLE.includes(name))
    .map(entry);
}

export const optionsText = (options) =>
  described(options)
    .map(([name, value]) => `${name.replace(/^[A-Z](?![A-Z])/, (letter) => letter.toLowerCase())} ${value}`.trim())
    .join(", ");

export function optionList(options) {
  const item = ([name, value]) => h("li", { title: value }, h("span.quiet", name), " ", clipped(value, 60));
  return described(options).length > 0 && h("ul.options", { "aria-label": "Options" }, described(options).map(item));
}

// A recipe's classes and properties as fields. A field holds its key's value as it is written in YAML.

import { fill, h } from "./dom.js";
import { button, paged, problem, table } from "./parts.js";
import { counted } from "./words.js";

const SOURCES = {
  values: ["One of", "{open: 2, shipped: 7}"],
  between: ["Between", "[1, 6]"],
  normal: ["Mean and deviation", "[20, 4]"],
  quantiles: ["Quantiles", "[1, 2, 5, 90]"],
  faker: ["Faker provider", "name"],
  pattern: ["Pattern", "'[A-Z]{2}-[0-9]{4}'"],
  expression: ["Expression", "'?quantity * ?price'"],
  to: ["Links to", "a class"],
};

const others = (keys, shown) =>
  Object.entries(keys)
    .filter(([key]) => !shown.includes(key))
    .map(([key, value]) => `${key}: ${value}`)
    .join(", ");

/** `save(edits)` writes into the recipe. What it refuses is kept in `refused`, until it is mended. */
export function recipeFields({ classes }, save, refused) {
  const failure = h("");

  async function write(path, keys, changes, input) {
    const edits = Object.entries(changes).map(([key, value]) => ({ path: [...path, key], value: value || null }));
    const place = path.filter((_, at) => at % 2).join(" ");
    Object.assign(keys, changes);
    await save(edits).then(
      () => refused.delete(place),
      (error) => refused.set(place, error),
    );
    if (input) input.ariaInvalid = `${refused.has(place)}`;
    fill(
      failure,
      [...refused].map(([where, error]) => problem(`${where}, ${error.message}`)),
    );
  }

  function keyField(path, keys, key, label, placeholder) {
    const onchange = () => write(path, keys, { [key]: input.value.trim() }, input);
    const input = h("input.short", { value: keys[key], "aria-label": label, placeholder, onchange });
    return input;
  }

  function propertyRow(entry, property, redraw) {
    const { name, keys, remark } = property;
    const path = ["classes", entry.name, "properties", name];
    let source = Object.keys(SOURCES).find((key) => keys[key]) ?? "";
    const rest = others(keys, ["presence", "count", source]);
    const option = ([key, [label]]) => h("option", { value: key, selected: key === source }, label);
    const kind = h(
      "select",
      { "aria-label": `Source of ${name}` },
      [["", ["Made up"]], ...Object.entries(SOURCES)].map(option),
    );
    const value = h("input.mono", { value: keys[source], "aria-label": `Values of ${name}`, spellcheck: "false" });
    const hint = () => Object.assign(value, { disabled: !source, placeholder: SOURCES[source]?.[1] ?? "" });
    kind.addEventListener("change", () => {
      if (source) write(path, keys, { [source]: "" }, value);
      [source, value.value] = [kind.value, ""];
      hint();
    });
    value.addEventListener("change", () => write(path, keys, { [source]: value.value.trim() }, value));
    hint();
    function remove() {
      entry.properties = entry.properties.filter((other) => other !== property);
      write(path.slice(0, -1), {}, { [name]: "" });
      redraw();
    }
    return [
      [
        h("code", name),
        remark && h("small.remark", { title: remark }, remark),
        rest && h("small.remark", { title: rest }, rest),
      ],
      keyField(path, keys, "presence", `Share of nodes with ${name}`, "1"),
      keyField(path, keys, "count", `Number of ${name}`, "Few"),
      kind,
      value,
      button("×", remove, { class: "plain", "aria-label": `Remove ${name}` }),
    ];
  }

  function properties(entry) {
    const element = h(".stack");
    const added = h("input.filter", {
      placeholder: "Another property",
      "aria-label": `Another property of ${entry.name}`,
    });
    function add() {
      const name = added.value.trim();
      if (!name || entry.properties.some((one) => one.name === name)) return;
      entry.properties.push({ name, keys: {}, remark: "" });
      write(["classes", entry.name, "properties"], {}, { [name]: "{}" });
      added.value = "";
      redraw();
    }
    function redraw() {
      const rows = entry.properties.map((property) => propertyRow(entry, property, redraw));
      const columns = ["Property", "Share", "Number", "Source", "Values", ""];
      fill(
        element,
        rows.length > 0 && table(`Properties of ${entry.name}`, columns, rows),
        h(".row", added, button("Add", add)),
      );
    }
    redraw();
    return element;
  }

  function classRow(entry) {
    const about = [counted(entry.properties.length, "property", "properties"), others(entry.keys, ["count"])];
    const details = h(
      "details",
      h("summary", h("code", entry.name), " ", h("small", about.filter(Boolean).join(", "))),
    );
    details.addEventListener("toggle", () => details.append(properties(entry)), { once: true });
    const count = keyField(["classes", entry.name], entry.keys, "count", `Count of ${entry.name}`, "As needed");
    return h("li", details, count);
  }

  const list = (some) => h("ul.recipe", h("li", h("h3", "Class"), h("h3", "Count")), some.map(classRow));
  // Enter would send the whole form.
  const onkeydown = (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault();
  return h(
    ".stack",
    { onkeydown },
    paged(classes, 12, list, (entry) => entry.name),
    failure,
  );
}

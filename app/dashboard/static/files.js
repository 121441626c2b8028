// Choosing or dropping files, and turning them into the {name, content} that a graph takes.

import { post } from "./api.js";
import { fill, h, speak } from "./dom.js";

function base64(bytes) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.readAsDataURL(new Blob([bytes]));
  });
}

/** Plain UTF-8 is sent as it is. The server turns anything else into text, by the command line's rules. */
async function inline(file, kind) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read. If it has changed, choose it again. A folder cannot be sent.`);
  });
  const content = new TextDecoder().decode(bytes);
  if (!/[\0\ufffd]|^\s*%PDF-/.test(content)) return { name: file.name, content };
  return post("dashboard/text", { name: file.name, kind, content: await base64(bytes) });
}

export function dropZone({ label, hint, many = true, kind = "rdf" }) {
  let files = [];
  const input = h("input.unseen", {
    type: "file",
    multiple: many,
    "aria-label": label,
    onchange: () => add([...input.files]),
  });
  const list = h("ul.files");
  const prompt = h("span", `Drop ${many ? "files" : "a file"} here, or `, h("u", "choose"));
  const element = h(".zone", h("label.drop", input, h("strong", label), prompt, h("small", hint)), list);

  function add(more) {
    const kept = files.filter((file) => !more.some((other) => other.name === file.name));
    files = many ? [...kept, ...more] : [...more, ...files].slice(0, 1);
    input.value = "";
    show();
    speak(`${label}: ${files.map((file) => file.name).join(", ")}`);
  }

  function remove(file) {
    files = files.filter((other) => other !== file);
    show();
    input.focus();
  }

  function show() {
    const row = (file) => {
      const button = h(
        "button.plain",
        { type: "button", "aria-label": `Remove ${file.name}`, onclick: () => remove(file) },
        "×",
      );
      return h(
        "li",
        h("span", file.name),
        h("small", `${Math.ceil(file.size / 1000).toLocaleString("en")} kB`),
        button,
      );
    };
    fill(list, files.map(row));
  }

  element.addEventListener("dragover", () => element.classList.add("over"));
  element.addEventListener("dragleave", () => element.classList.remove("over"));
  element.addEventListener("drop", (event) => {
    event.preventDefault();
    element.classList.remove("over");
    add([...event.dataTransfer.files]);
  });
  return {
    element,
    add,
    isEmpty: () => !files.length,
    read: () => Promise.all(files.map((file) => inline(file, kind))),
  };
}

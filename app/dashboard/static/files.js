// Choosing, dropping and editing files, as the {name, content} that a graph takes.

import { post } from "./api.js";
import { fill, h, speak } from "./dom.js";
import { button, problem } from "./parts.js";
import { number } from "./words.js";

const MOST_EDITED = 2_000_000;

function base64(bytes) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    reader.readAsDataURL(new Blob([bytes]));
  });
}

/** Plain UTF-8 is taken as it is. The server turns anything else into text, by the command line's rules. */
export async function inline(file, kind) {
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} cannot be read. A folder cannot be sent.`);
  });
  const content = new TextDecoder().decode(bytes);
  if (!/[\0\ufffd]|^\s*%PDF-/.test(content)) return { name: file.name, content };
  return post("dashboard/text", { name: file.name, kind, content: await base64(bytes) });
}

/** Select a line of a text area, and bring it into view. */
export function showLine(editor, line) {
  const lines = editor.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  editor.scrollTop = (editor.scrollHeight * (line - 1)) / lines.length - editor.clientHeight / 2;
}

function freeName(name, taken) {
  let free = name;
  for (let copy = 2; taken.includes(free); copy++) free = name.replace(/(\.\w+(\.gz)?)?$/, ` (${copy})$1`);
  return free;
}

/** A file is read when it is added. One that an earlier run was given as a URL has a `url` and no content. */
export function dropZone({ label, hint, many = true, kind = "rdf" }) {
  let files = [];
  let reading = Promise.resolve();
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
    input.value = "";
    const read = (file) => inline(file, kind).catch((error) => ({ name: file.name, error }));
    reading = reading.then(async () => {
      for (const file of await Promise.all((many ? more : more.slice(0, 1)).map(read))) {
        files = files.filter((other) => many && !(other.error && other.name === file.name));
        if (files.some((other) => (other.twin ?? other).name === file.name && other.content === file.content)) continue;
        const twin = files.find((other) => other.name === file.name);
        const names = files.map((other) => other.name);
        files.push({ ...file, twin, name: freeName(file.name, names) });
      }
      show();
      speak(`${label}: ${files.map((file) => file.name).join(", ")}`);
    });
  }

  function remove(file) {
    files = files.filter((other) => other !== file);
    show();
    input.focus();
  }

  function replaceTwin(file) {
    Object.assign(file.twin, { content: file.content, error: file.error, editor: null });
    remove(file);
  }

  function edit(file, line) {
    const oninput = () => (file.content = file.editor.value);
    const attributes = { rows: 14, wrap: "off", spellcheck: "false", "aria-label": `Text of ${file.name}`, oninput };
    file.editor = file.editor && !line ? null : h("textarea.mono", attributes, file.content);
    show();
    if (file.editor) showLine(file.editor, line ?? 1);
    else input.focus();
  }

  const isEditable = (file) => file.content?.length <= MOST_EDITED;

  function row(file) {
    const action = (name, sign, onclick) =>
      h("button.plain", { type: "button", "aria-label": `${name} ${file.name}`, onclick }, sign);
    const size = file.content != null && h("small", `${number(Math.ceil(file.content.length / 1000))} kB`);
    const twin =
      files.includes(file.twin) &&
      h(
        "p.quiet",
        `There is another ${file.twin.name}, and both are kept. `,
        button("Replace the other", () => replaceTwin(file), { class: "link" }),
      );
    return h(
      "li",
      h(
        ".file",
        h("span", file.name),
        size,
        isEditable(file) && action("Edit", file.editor ? "Close" : "Edit", () => edit(file)),
        action("Remove", "×", () => remove(file)),
      ),
      twin,
      file.error && problem(file.error),
      file.editor,
    );
  }
  const show = () => fill(list, files.map(row));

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
    async get() {
      await reading;
      const unread = files.find((file) => file.error);
      if (unread) throw new Error(`Remove or replace ${unread.name}, which could not be read.`);
      const given = files.map(({ name, content, url }) => url ?? { name, content });
      return many && given.length ? given : given[0];
    },
    set(given) {
      files = [given].flat().map((file) => (typeof file === "string" ? { name: file, url: file } : { ...file }));
      show();
    },
    /** Open the file that an error is about, at its line. */
    point(name, line) {
      const file = files.find((one) => one.name === name && isEditable(one));
      if (file) edit(file, line);
    },
  };
}

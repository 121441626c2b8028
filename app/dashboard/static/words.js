// Numbers, times and names as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (value, noun, plural = `${noun}s`) => `${number(value)} ${value === 1 ? noun : plural}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const titled = (name) => name.charAt(0).toUpperCase() + name.slice(1).toLowerCase().replaceAll("_", " ");
export const clipped = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

/** The address of a tab of a run, and of a term in it. */
export const placeOf = (run, tab, term) => `#/runs/${run.id}/${tab}${term ? `/${encodeURIComponent(term)}` : ""}`;

export function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function moment(iso) {
  const then = new Date(iso);
  // Today's runs may be seconds apart.
  const day =
    then.toDateString() === new Date().toDateString() ? { second: "2-digit" } : { day: "numeric", month: "short" };
  return then.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit" });
}

const FIGURES = { shapes: "Shapes complete", review: "To review", messages: "Model replies", facts: "Facts cited" };
export const figureName = (name) => FIGURES[name] ?? titled(name);

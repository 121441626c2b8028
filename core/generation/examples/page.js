// The page can be read without this. It adds the filter, the Copy buttons and the mark on the class in view.
const filter = document.getElementById("filter");
const list = document.getElementById("classes");
const sections = [...document.querySelectorAll("section")];
const entries = new Map(sections.map((section, at) => [section, list.children[at]]));

function showMatches() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const [section, entry] of entries) {
    section.hidden = entry.hidden = !words.every((word) => section.dataset.names.includes(word));
  }
  document.getElementById("none").hidden = sections.some((section) => !section.hidden);
}
filter.hidden = false;
filter.addEventListener("input", showMatches);

document.addEventListener("click", async ({ target }) => {
  const link = target.closest("section a[href^='#']");
  if (link && filter.value) {
    filter.value = "";
    showMatches();
  }
  if (target.matches("button")) {
    await navigator.clipboard.writeText(target.closest(".sources").querySelector("label:has(:checked) + pre").textContent);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1200);
  }
});
for (const button of document.querySelectorAll("button")) button.hidden = !navigator.clipboard;

const inView = new IntersectionObserver(
  (changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) {
      const entry = entries.get(target);
      list.querySelector("[aria-current]")?.removeAttribute("aria-current");
      entry.firstChild.setAttribute("aria-current", "true");
      const top = entry.offsetTop - list.scrollTop;
      if (top < 0 || top + entry.offsetHeight > list.clientHeight) list.scrollTop = entry.offsetTop - list.clientHeight / 2;
    }
  },
  { rootMargin: "-15% 0px -84% 0px" },
);
for (const section of sections) inView.observe(section);

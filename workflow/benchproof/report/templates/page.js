"use strict";
// The view lives in the address, as #place?key=value, so that Back, reload and links all restore it.
const views = [];
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function address() {
  const [place, query] = location.hash.slice(1).split("?");
  return { place, settings: new URLSearchParams(query) };
}

// Each entry of the history remembers where the reader was on leaving it.
const keepPlace = () => history.replaceState({ top: scrollY }, "");

function go(place, changes, replace = false) {
  const settings = address().place === place ? address().settings : new URLSearchParams();
  for (const [key, value] of Object.entries(changes)) value === "" ? settings.delete(key) : settings.set(key, value);
  keepPlace();
  history[replace ? "replaceState" : "pushState"](history.state, "", `#${place}${settings.size ? `?${settings}` : ""}`);
  draw();
}

function draw() {
  const { place, settings } = address();
  // A view that the address does not name stays as it is: redrawing it would move what is being read.
  for (const view of views) {
    if (view.place === place || !view.drawn || !place) view.draw(view.place === place ? settings : new URLSearchParams());
    view.drawn = true;
  }
}

function arrive() {
  draw();
  const target = document.getElementById(address().place);
  for (let part = target; part; part = part.parentElement) if (part.tagName === "DETAILS") part.open = true;
  if (history.state) return scrollTo(0, history.state.top);
  if (!target || document.querySelector("dialog[open]")) return;
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

const exported = (button, form) => button.parentElement.dataset[form] ?? document.getElementById(form).textContent;

for (const button of all("[data-copy]")) {
  button.onclick = async () => {
    await navigator.clipboard.writeText(exported(button, button.dataset.copy));
    document.getElementById("said").textContent = "Copied";
    button.classList.add("done");
  };
  button.onblur = () => button.classList.remove("done");
}

for (const button of all("[data-save]")) {
  button.onclick = () => {
    const form = button.dataset.save;
    const href = `data:text/plain;charset=utf-8,${encodeURIComponent(exported(button, form))}`;
    Object.assign(document.createElement("a"), { href, download: `${button.parentElement.dataset.name}.${form}` }).click();
  };
}

const folded = [];
addEventListener("beforeprint", () => all("details:not([open])").forEach((each) => folded.push(Object.assign(each, { open: true }))));
addEventListener("afterprint", () => folded.splice(0).forEach((each) => (each.open = false)));
addEventListener("hashchange", arrive);
addEventListener("DOMContentLoaded", () => {
  // What was unfolded before a reload is folded now, so the old place would be another.
  history.replaceState(null, "");
  arrive();
});
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (link?.hash === location.hash) {
    // Following a link to where the address already points raises no event.
    history.replaceState(null, "");
    arrive();
  } else if (link) keepPlace();
});

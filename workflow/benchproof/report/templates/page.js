"use strict";
// The view lives in the address, as #place?key=value, so that Back, reload and links all restore it.
const CASES_AT_ONCE = 12;
const views = [];
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function address() {
  const [place, query] = location.hash.slice(1).split("?");
  return { place, settings: new URLSearchParams(query) };
}

function go(place, changes, replace = false) {
  const settings = address().place === place ? address().settings : new URLSearchParams();
  for (const [key, value] of Object.entries(changes)) value === "" ? settings.delete(key) : settings.set(key, value);
  history[replace ? "replaceState" : "pushState"](null, "", `#${place}${settings.size ? `?${settings}` : ""}`);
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
  if (!target || document.querySelector("dialog[open]")) return;
  for (let part = target; part; part = part.parentElement) {
    part.hidden = false;
    if (part.tagName === "DETAILS") part.open = true;
  }
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

for (const list of all(".cases")) {
  const [choice, more, cases] = [list.querySelector("select"), list.querySelector(".more"), all(".case", list)];
  let shown = [];
  views.push({
    place: list.id,
    draw(settings) {
      choice.value = settings.get("subject") ?? "";
      const chosen = cases.filter((each) => !choice.value || each.dataset.subject === choice.value);
      shown = chosen.slice(0, Number(settings.get("first")) || CASES_AT_ONCE);
      for (const each of cases) each.hidden = !shown.includes(each);
      if (choice.value && shown.length) shown[0].open = true;
      more.hidden = shown.length === chosen.length;
      list.querySelector(".count").textContent = `${shown.length} of ${chosen.length}`;
    },
  });
  choice.onchange = () => go(list.id, { subject: choice.value, first: "" });
  more.onclick = () => {
    const before = shown.length;
    go(list.id, { subject: choice.value, first: before * 4 }, true);
    shown[before].querySelector("summary").focus();
  };
}

function exported(button, form) {
  if (form === "methods") return document.getElementById(form).textContent;
  if (form === "tex") return `${button.parentElement.dataset.tex}\n`;
  // An apostrophe keeps a spreadsheet from taking text for a formula.
  const defused = (text) => (/^\s*[=+\-@]/.test(text) && !/^[+-]?[\d.,]+%?$/.test(text) ? `'${text}` : text);
  const quoted = (text) => (/[",\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const rows = all("tr", button.closest("details")).map((row) => [...row.cells].map((cell) => quoted(defused(cell.textContent))));
  return rows.map((cells) => `${cells.join(form === "csv" ? "," : "\t")}\n`).join("");
}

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
addEventListener("DOMContentLoaded", arrive);
// Following a link to where the address already points raises no event.
addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && location.hash && arrive());

"use strict";
// Models and users wrote this data, so it enters the page only as text nodes, never as markup.
const byId = (id) => document.getElementById(id);
const { drawings, pictures, aspects, folder } = JSON.parse(byId("drawings").textContent);
const PAGE = 48;
const tiles = byId("tiles");
const viewer = byId("viewer");
const selects = [...document.querySelectorAll("select.name")];
let chosen = [];
let current = 0;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

const namesOf = (drawing) => [drawing.model, ...drawing.levels];
const cellOf = (drawing) => drawing.levels.join(", ");
const inWords = (status) => status.replaceAll("_", " ");
const scoreOf = ({ score }) => (score === null ? "no score" : score.toFixed(2));
const counted = (count) => count.toLocaleString("en");

function picture(drawing, alt) {
  if (drawing.file) return [element("img", { src: pictures[drawing.file], alt, decoding: "async" })];
  const { status } = drawing.judges[0];
  return status === "ok" ? [] : [element("span", { className: "missing" }, inWords(status))];
}

function tile(drawing, index) {
  return element(
    "button",
    { type: "button", className: "tile", onclick: () => view(index) },
    ...picture(drawing, ""),
    element("span", { className: "cell" }, cellOf(drawing)),
    element("span", { className: "score" }, scoreOf(drawing)),
    element("span", { className: "model" }, drawing.model),
  );
}

function showMore() {
  const shown = tiles.children.length;
  tiles.append(...chosen.slice(shown, shown + PAGE).map((drawing, index) => tile(drawing, shown + index)));
  byId("more").hidden = tiles.children.length === chosen.length;
}

function filter() {
  const [lowest, highest] = ["lowest", "highest"].map((id) => byId(id).valueAsNumber);
  const anyScore = Number.isNaN(lowest) && Number.isNaN(highest);
  const order = byId("order").value;
  const wanted = selects.map((select) => select.value);
  // An empty bound is NaN, which no score is above or below. Scores are compared as they are shown.
  const inRange = (shown) => !(shown < lowest || shown > highest);
  chosen = drawings.filter(
    (drawing) =>
      namesOf(drawing).every((name, index) => !wanted[index] || wanted[index] === name) &&
      (drawing.score === null ? anyScore : order !== "unscored" && inRange(Number(scoreOf(drawing)))),
  );
  const sign = { best: -1, worst: 1 }[order];
  if (sign) chosen.sort((a, b) => (a.score === null) - (b.score === null) || sign * (a.score - b.score));
  byId("found").textContent = `${counted(chosen.length)} of ${counted(drawings.length)} drawings`;
  tiles.replaceChildren();
  showMore();
}

function facts(heading, pairs) {
  const given = pairs.filter(([, value]) => value !== null && value !== "");
  const entries = given.flatMap(([name, value]) => [element("dt", {}, name), element("dd", { dir: "auto" }, value)]);
  return given.length ? [element("h4", {}, heading), element("dl", {}, ...entries)] : [];
}

function ruling(judge) {
  const ok = judge.status === "ok";
  const findings = aspects.map((aspect, index) => {
    const defects = judge.defects[index] === "" ? "no defects" : judge.defects[index];
    return [aspect, [judge.ratings[index], defects].filter((part) => part !== null).join(": ")];
  });
  return facts(`Judge ${judge.judge}`, ok ? [["score", scoreOf(judge)], ...findings] : [["no score", inWords(judge.status)]]);
}

function view(index) {
  current = (index + chosen.length) % chosen.length;
  const drawing = chosen[current];
  const { prompt, sample, attempts, file } = drawing;
  const path = file && [folder, ...file.split("/")].map(encodeURIComponent).join("/");
  const original = file ? [element("a", { href: path }, "Original PNG")] : [];
  byId("viewer-title").textContent = `${drawing.model}: ${cellOf(drawing)}`;
  byId("viewer-body").replaceChildren(
    element("figure", {}, ...picture(drawing, prompt ?? cellOf(drawing)), ...original),
    element(
      "div",
      {},
      ...facts("Drawing", Object.entries({ prompt, score: scoreOf(drawing), sample, attempts })),
      ...drawing.judges.flatMap(ruling),
      ...facts("Features", drawing.features),
    ),
  );
  if (!viewer.open) viewer.showModal();
}

selects.forEach((select, index) => {
  for (const name of new Set(drawings.map((drawing) => namesOf(drawing)[index]))) select.add(new Option(name, name));
});
byId("filters").oninput = filter;
byId("filters").onsubmit = (event) => event.preventDefault();
byId("more").onclick = () => {
  const first = tiles.children.length;
  showMore();
  tiles.children[first].focus();
};
byId("previous").onclick = () => view(current - 1);
byId("next").onclick = () => view(current + 1);
byId("close").onclick = () => viewer.close();
viewer.onclick = (event) => {
  if (event.target === viewer) viewer.close();
};
viewer.onclose = () => tiles.children[current]?.focus();
viewer.onkeydown = (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (move) view(current + move);
};
filter();

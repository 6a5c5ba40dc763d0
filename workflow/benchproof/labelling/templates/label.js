
const $ = (id) => document.getElementById(id);
const round = JSON.parse($("round").textContent);
const entries = round.entries;
const LONGEST_KEYED_SCALE = 11;

// Each label and each note is stored by itself, and read afresh, so that two tabs add to each other's work.
const unkept = new Map();

function read(field) {
  if (unkept.has(field)) return unkept.get(field);
  try {
    return localStorage.getItem(`benchproof ${round.key} ${field}`) ?? "";
  } catch {
    return "";
  }
}

function write(field, value) {
  try {
    localStorage.setItem(`benchproof ${round.key} ${field}`, value);
    unkept.delete(field);
  } catch {
    unkept.set(field, String(value));
  }
  $("refused").hidden = !unkept.size;
}

const labelOf = (entry) => read(`label ${entry.id}`);
const noteOf = (entry) => read(`note ${entry.id}`);
const steps = () => JSON.parse(read("steps") || "[]");
let at = Number(read("at"));
let keys = new Map();
let typed = "";

// The file

const formula = new RegExp(round.formula);

function cell(text) {
  const safe = formula.test(text) ? `'${text}` : text;
  return /[",;\t|\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

function sheet() {
  const rater = read("rater").trim();
  const rows = entries.map((entry) => [entry.id, labelOf(entry), noteOf(entry), rater].map(cell).join(","));
  return ["id,label,note,rater", ...rows, ""].join("\r\n");
}

function fileName() {
  const words = read("rater").slice(0, 40).match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["labels"];
  return `${round.name}-${words.join("-")}.csv`;
}

function isUnsaved() {
  return read("saved") ? read("saved") !== sheet() : entries.some((entry) => labelOf(entry) || noteOf(entry));
}

function save() {
  const href = URL.createObjectURL(new Blob([sheet()], { type: "text/csv;charset=utf-8" }));
  node("a", { href, download: fileName() }).click();
  write("saved", sheet());
  showState();
}

// What is shown

const isLongScale = () => entries[at].choices.length > LONGEST_KEYED_SCALE;

function keysFor(choices) {
  if (isLongScale()) return new Map();
  const found = new Map();
  const spare = [..."xcdeghijklm"];
  for (const choice of choices) {
    let key = /^(\d|[a-z]+)$/.test(choice) ? choice[0] : null;
    if (choice === "10" && !choices.includes("0")) key = "0";
    found.set(key ?? spare.shift(), choice);
  }
  return found;
}

function choiceButton(choice) {
  const key = [...keys.keys()].find((each) => keys.get(each) === choice);
  const words = { a: "A is better", b: "B is better" }[choice] ?? choice[0].toUpperCase() + choice.slice(1);
  // The second click of a double click would label an entry that nobody has read.
  const onclick = (event) => event.detail > 1 || choose(choice);
  return node("button", { type: "button", value: choice, onclick }, words, key ? [" ", node("kbd", {}, key)] : []);
}

function showEntry() {
  const entry = entries[at];
  const plain = (text) => node("p", {}, text);
  const prose = $("plain").checked ? plain : markdown;
  const part = (className, heading, ...body) => node("div", { className }, node("h3", {}, heading), ...body);
  const given = (heading, text, render) => (text ? part("given", heading, render(text)) : []);
  const count = Math.max(entry.answers.length, entry.pictures.length);
  const sides = Array.from({ length: count }, (_, side) => {
    const heading = count > 1 ? `Answer ${String.fromCharCode(65 + side)}` : "Answer";
    const [text, src] = [entry.answers[side]?.trim() && entry.answers[side], round.pictures[entry.pictures[side]]];
    const picture = src ? node("img", { src, alt: `${heading}, a picture` }) : [];
    const empty = src ? [] : node("p", { className: "small" }, "(This answer is empty.)");
    return part("side", heading, picture, text ? prose(text) : empty);
  });
  const parts = [
    given("Prompt", entry.prompt, prose),
    given("Rubric", entry.rubric, prose),
    given("Target (the key)", entry.target, plain),
    node("div", { className: "sides" }, sides),
  ];
  $("entry").replaceChildren(...parts.flat());
  $("entry").dataset.id = entry.id;
  $("ask").textContent = `${at + 1}. ${entry.ask}${isLongScale() ? " Type the number, then Enter." : ""}`;
  keys = keysFor(entry.choices);
  $("choices").replaceChildren(...entry.choices.map(choiceButton));
  showState();
}

function showState() {
  const labels = entries.map(labelOf).filter(Boolean);
  const skipped = labels.filter((label) => label === round.skip).length;
  const unsaved = isUnsaved();
  Object.assign($("bar"), { max: entries.length, value: labels.length });
  $("progress").textContent = `${labels.length} of ${entries.length} done${skipped ? `, ${skipped} skipped` : ""}`;
  $("finished").hidden = labels.length < entries.length || !unsaved;
  $("saved").textContent = unsaved ? "Not yet saved to a file" : read("saved") ? "Saved to a file" : "";
  $("saved").classList.toggle("unsaved", unsaved);
  $("file").textContent = fileName();
  for (const [id, text] of [["note", noteOf(entries[at])], ["rater", read("rater")]]) {
    if ($(id).value !== text) $(id).value = text;
  }
  for (const button of [...$("choices").children, $("skip")]) {
    button.setAttribute("aria-pressed", button.value === labelOf(entries[at]));
  }
  $("undo").disabled = !steps().length;
  $("back").disabled = at === 0;
  $("next").disabled = at === entries.length - 1;
}

// What a person does

function go(place, said = "") {
  [at, typed] = [place, ""];
  write("at", at);
  showEntry();
  $("said").textContent = said;
  $("entry").focus({ preventScroll: true });
  // The instructions come back into view at the end, when it is time to save.
  ($("finished").hidden ? $("bar") : document.body).scrollIntoView();
}

function choose(label) {
  write("steps", JSON.stringify([...steps(), [at, labelOf(entries[at])]]));
  write(`label ${entries[at].id}`, label);
  const left = [...entries.keys()].filter((place) => !labelOf(entries[place]));
  go(left.find((place) => place > at) ?? left[0] ?? at, `You gave no. ${at + 1}: ${label}`);
}

function undo() {
  const earlier = steps();
  const [place, label] = earlier.pop();
  write("steps", JSON.stringify(earlier));
  write(`label ${entries[place].id}`, label);
  go(place, `Undone: no. ${place + 1}`);
}

function clear() {
  const loss = isUnsaved() ? " Some are not yet saved to a file." : "";
  if (!confirm(`Remove this round's labels and notes from this browser, as for another person?${loss}`)) return;
  const fields = entries.flatMap((entry) => [`label ${entry.id}`, `note ${entry.id}`]);
  for (const field of [...fields, "rater", "steps", "saved"]) write(field, "");
  go(0);
}

function typeNumber(key) {
  if (key === "Enter" && entries[at].choices.includes(typed)) return choose(typed);
  const refusal = key === "Enter" ? `${typed} is not on the scale` : "";
  typed = key === "Enter" ? "" : key === "Backspace" ? typed.slice(0, -1) : typed + key;
  $("said").textContent = refusal || `Typed: ${typed}`;
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.target === $("note") || event.target === $("rater")) {
    if (event.key === "Enter" || event.key === "Escape") $("entry").focus({ preventScroll: true });
    return;
  }
  const key = event.key.toLowerCase();
  const button = { s: "skip", u: "undo", arrowleft: "back", arrowright: "next" }[key];
  // A key held down would label entries that nobody has read.
  if (event.repeat && !key.startsWith("arrow")) return;
  if (keys.has(key)) choose(keys.get(key));
  else if (button) $(button).click();
  else if (key === "n") $("note").focus();
  else if (isLongScale() && (/^[\d.-]$/.test(key) || (typed && /^(enter|backspace)$/.test(key)))) typeNumber(event.key);
  else return;
  event.preventDefault();
});
addEventListener("storage", showState);
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
$("note").oninput = () => (write(`note ${entries[at].id}`, $("note").value), showState());
$("rater").oninput = () => (write("rater", $("rater").value), showState());
$("plain").onchange = showEntry;
$("skip").value = round.skip;
$("skip").onclick = (event) => event.detail > 1 || choose(round.skip);
$("undo").onclick = undo;
$("back").onclick = () => go(at - 1);
$("next").onclick = () => go(at + 1);
$("save").onclick = save;
$("clear").onclick = clear;
write("at", at); // Shows at once whether the browser will keep the work.
showEntry();

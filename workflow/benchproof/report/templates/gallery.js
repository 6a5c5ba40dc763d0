function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function startGallery(section, { facets, headings, entries, pictures }) {
  const AT_ONCE = 48;
  const [form, more, dialog] = ["form", ".more", "dialog"].map((part) => section.querySelector(part));
  const [area, pictured] = [document.getElementById("shown"), Object.keys(pictures).length > 0];
  const scoreOf = (score) => (score === null ? "no score" : score.toFixed(2));
  const promptOf = (entry) => entry.facets.slice(1).join(", ");
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const picture = (entry) =>
    entry.picture
      ? make("img", { src: pictures[entry.picture], alt: `${entry.facets.join(", ")}, sample ${entry.sample}` })
      : make("span", { className: "lost" }, entry.status.replaceAll("_", " "));
  const filters = () => Object.fromEntries(new FormData(form));
  const opener = (group, properties, ...content) =>
    make("button", { type: "button", group, onclick: () => go("gallery", { ...filters(), first, open: group[0].id }), ...properties }, ...content);
  let [chosen, first, listed, viewed] = [[], AT_ONCE, null, null];

  entries.forEach((entry, id) => (entry.id = id));
  facets.forEach((_, n) => {
    const levels = [...new Set(entries.map((entry) => entry.facets[n]))].sort();
    form.elements.namedItem(String(n)).append(...levels.map((level) => make("option", { value: level }, level)));
  });

  function choose({ from, to, order, ...levels }) {
    const kept = entries.filter(
      ({ facets, score }) =>
        facets.every((level, n) => !levels[n] || level === levels[n]) &&
        (order === "unscored" ? score === null : score !== null || !(from || to || order)) &&
        (score === null || ((!from || score >= Number(from)) && (!to || score <= Number(to)))),
    );
    const direction = { best: -1, worst: 1 }[order];
    return direction ? kept.sort((a, b) => direction * (a.score - b.score)) : kept;
  }

  function tiles() {
    const tile = (entry) =>
      opener([entry], { className: "tile" }, picture(entry), make("b", { className: "score" }, scoreOf(entry.score)),
        make("span", {}, entry.facets[0]), make("span", { className: "cell" }, promptOf(entry)));
    area.replaceChildren(...chosen.slice(0, first).map(tile));
    return chosen.length;
  }

  function matrix() {
    const models = [...new Set(chosen.map((entry) => entry.facets[0]))].sort();
    const prompts = [...Map.groupBy(chosen, promptOf)];
    const scores = entries.map((entry) => entry.score).filter((score) => score !== null);
    const [low, high] = [Math.min(...scores), Math.max(...scores)];
    const cell = (group) => {
      const scored = group.filter((entry) => entry.score !== null);
      const mean = scored.length ? scored.reduce((sum, entry) => sum + entry.score, 0) / scored.length : null;
      const button = opener(group, { className: "mean" }, scoreOf(mean));
      button.style.setProperty("--share", mean === null ? 0 : (mean - low) / (high - low || 1));
      return button;
    };
    const body = prompts.slice(0, first).map(([prompt, group]) => {
      const byModel = Map.groupBy(group, (entry) => entry.facets[0]);
      return row("td", [prompt, ...models.map((model) => (byModel.has(model) ? cell(byModel.get(model)) : ""))]);
    });
    area.replaceChildren(make("table", { className: "matrix" }, make("thead", {}, row("th", ["Prompt", ...models])), make("tbody", {}, ...body)));
    return prompts.length;
  }

  function view(entry) {
    const [last, about] = [viewed, Object.entries(entry?.about ?? {})];
    viewed = entry;
    if (!entry) {
      dialog.close();
      return last && all("button", area).find((button) => button.group.includes(last))?.focus();
    }
    dialog.querySelector("h3").textContent = `${entry.facets.join(", ")}, sample ${entry.sample}: ${scoreOf(entry.score)}`;
    const table = make("table", {}, make("thead", {}, row("th", headings)), make("tbody", {}, ...entry.ratings.map((cells) => row("td", cells))));
    const list = make("dl", {}, ...about.flatMap(([name, text]) => [make("dt", {}, name), make("dd", { dir: "auto" }, text)]));
    dialog.querySelector(".viewer").replaceChildren(...(pictured ? [picture(entry)] : []), make("div", {}, table, list));
    if (!dialog.open) dialog.showModal();
  }

  function step(by) {
    const place = chosen.indexOf(viewed) + by;
    if (chosen[place]) go("gallery", { open: chosen[place].id, first: pictured ? Math.max(first, place + 1) : first }, true);
  }

  views.push({
    place: "gallery",
    draw(settings) {
      for (const field of form.elements) if (field.value !== (settings.get(field.name) ?? "")) field.value = settings.get(field.name) ?? "";
      first = Number(settings.get("first")) || AT_ONCE;
      if (listed !== (listed = JSON.stringify([filters(), first]))) {
        chosen = choose(filters());
        more.hidden = (pictured ? tiles() : matrix()) <= first;
        const [count, total] = [chosen, entries].map((each) => each.length.toLocaleString("en"));
        section.querySelector(".count").textContent = `${count} of ${total} ${pictured ? "drawings" : "scores"}`;
      }
      view(entries[settings.get("open")] ?? null);
    },
  });
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = (event) => go("gallery", { ...filters(), first: "" }, event.target.type === "number" && address().place === "gallery");
  more.onclick = () => {
    const before = all("button", area).length;
    go("gallery", { ...filters(), first: first + AT_ONCE }, true);
    all("button", area)[before].focus();
  };
  const close = () => go("gallery", { open: "" }, true);
  dialog.oncancel = (event) => (event.preventDefault(), close());
  dialog.onkeydown = (event) => step({ ArrowLeft: -1, ArrowRight: 1 }[event.key]);
  for (const button of all("[data-step]", dialog)) button.onclick = () => (button.dataset.step === "close" ? close() : step(Number(button.dataset.step)));
  addEventListener("hashchange", () => address().place === "gallery" || dialog.close(), true);
}

if (document.getElementById("entries")) {
  startGallery(document.getElementById("gallery"), JSON.parse(document.getElementById("entries").textContent));
}

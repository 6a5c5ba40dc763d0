function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function startGallery(section, { facets, headings, entries, pictures, folder }) {
  const [AT_ONCE, MOST_PRINTED] = [48, 120];
  const [form, more, dialog] = ["form", ".more", "dialog"].map((part) => section.querySelector(part));
  const [area, pictured] = [document.getElementById("shown"), Object.keys(pictures).length > 0];
  const scoreOf = (score) => (score === null ? "no score" : score.toFixed(2));
  const promptOf = (entry) => entry.facets.slice(1).join(", ");
  const attemptsOf = (entry) => (entry.attempts > 1 ? `${entry.attempts} attempts` : "");
  const row = (tag, cells) => make("tr", {}, ...cells.map((cell) => make(tag, {}, cell)));
  const picture = (entry) =>
    pictures[entry.picture]
      ? make("img", { src: pictures[entry.picture], alt: `${entry.facets.join(", ")}, sample ${entry.sample}` })
      : make("span", { className: "lost" }, entry.picture ? `${folder}/${entry.picture}` : entry.status.replaceAll("_", " "));
  const filters = () => Object.fromEntries(new FormData(form));
  const opener = (group, properties, ...content) =>
    make("button", { type: "button", group, onclick: () => go("gallery", { ...filters(), first, open: (clicked = group[0]).id }), ...properties }, ...content);
  const counted = (list) => list.length.toLocaleString("en");
  let [lines, chosen, first, listed, viewed, clicked] = [[], [], AT_ONCE, null, null, null];

  entries.forEach((entry, id) => (entry.id = id));
  facets.forEach((_, n) => {
    const levels = [...new Set(entries.map((entry) => entry.facets[n]))].sort();
    form.elements.namedItem(String(n)).append(...levels.map((level) => make("option", { value: level }, level)));
  });

  function mean(group) {
    const scores = group.map((entry) => entry.score).filter((score) => score !== null);
    return scores.length ? scores.reduce((sum, score) => sum + score) / scores.length : null;
  }

  const within = (levels) => entries.filter((entry) => entry.facets.every((level, n) => !levels[n] || level === levels[n]));

  // A line is one drawing, or one prompt with a cell for each model. Filters and order go by the numbers shown.
  function choose({ from, to, order, ...levels }) {
    const has = { unscored: (entry) => entry.score === null, retried: (entry) => entry.attempts > 1 }[order];
    const direction = { best: -1, worst: 1 }[order];
    const inRange = (score) =>
      score === null ? !(from || to || direction) : (!from || scoreOf(score) >= Number(from)) && (!to || scoreOf(score) <= Number(to));
    const fits = (group) => inRange(mean(group)) && (!has || group.some(has));
    const kept = [...Map.groupBy(within(levels), pictured ? (entry) => entry.id : promptOf).values()]
      .map((group) => ({ mean: mean(group), cells: [...Map.groupBy(group, (entry) => entry.facets[0]).values()].filter(fits) }))
      .filter((line) => line.cells.length);
    return direction ? kept.sort((a, b) => direction * (a.mean - b.mean)) : kept;
  }

  const tile = (entry) =>
    opener([entry], { className: "tile" }, picture(entry), make("b", { className: "score" }, scoreOf(entry.score)),
      make("span", {}, entry.facets[0]), make("span", { className: "cell" }, promptOf(entry)), attemptsOf(entry));

  function matrix(shown) {
    const models = [...new Set(within(filters()).map((entry) => entry.facets[0]))].sort();
    const scores = entries.map((entry) => entry.score).filter((score) => score !== null);
    const [low, high] = [Math.min(...scores), Math.max(...scores)];
    const cell = (group) => {
      if (!group) return "";
      const button = opener(group, { className: "mean" }, scoreOf(mean(group)));
      button.style.setProperty("--share", ((mean(group) ?? low) - low) / (high - low || 1));
      return button;
    };
    const together = (text) => (models.length > 1 ? [text] : []);
    const body = shown.map((line) => {
      const cells = models.map((model) => cell(line.cells.find((group) => group[0].facets[0] === model)));
      return row("td", [promptOf(line.cells[0][0]), ...cells, ...together(scoreOf(line.mean))]);
    });
    const head = row("th", ["Prompt", ...models, ...together("All models")]);
    return make("table", { className: "matrix" }, make("thead", {}, head), make("tbody", {}, ...body));
  }

  function list() {
    const shown = lines.slice(0, first);
    area.replaceChildren(...(pictured ? shown.map((line) => tile(line.cells[0][0])) : [matrix(shown)]));
    more.hidden = lines.length <= first;
    const count = `${counted(chosen)} of ${counted(entries)} ${pictured ? "drawings" : "scores"}`;
    section.querySelector(".count").textContent = count + (more.hidden ? "" : `; the first ${first}${pictured ? "" : " prompts"} are shown`);
  }

  // Paper has no filters. It gets what the reader chose or else what the verdicts link to, the most pressing first.
  function print() {
    const links = ["fault", "weakness", "open", "clean"].flatMap((outcome) => all(`.finding.${outcome} a[href^='#gallery?']`));
    const cited = links.flatMap((link) => within(Object.fromEntries(new URLSearchParams(link.hash.split("?")[1]))));
    const isChosen = Object.values(filters()).some(Boolean) || !cited.length;
    const wanted = [...new Set([...cited, ...(isChosen ? chosen : [])])];
    const which = [cited.length && "that the verdicts rest on", isChosen && "that were chosen"].filter(Boolean).join(" or ");
    const shown = pictured ? wanted.filter((entry) => !entry.picture || pictures[entry.picture]).slice(0, MOST_PRINTED) : chosen;
    const note = pictured
      ? `Print shows ${counted(shown)} of the ${counted(wanted)} drawings ${which}. The page itself has all ${counted(entries)}.`
      : `Print shows the means of ${counted(chosen)} of the ${counted(entries)} scores.`;
    const content = pictured ? make("div", { className: "tiles" }, ...shown.map(tile)) : matrix(lines);
    document.getElementById("printed").replaceChildren(make("p", {}, note), content);
  }

  function view(entry) {
    const [last, about] = [viewed, Object.entries(entry?.about ?? {})];
    const buttonOf = (each) => all("button", area).find((button) => button.group.includes(each));
    viewed = entry;
    if (!entry) {
      dialog.close();
      return last && buttonOf(last)?.focus();
    }
    // The page behind follows, so that closing the viewer leaves the reader at this drawing.
    buttonOf(entry)?.scrollIntoView({ block: "nearest" });
    dialog.querySelector("h3").textContent = `${entry.facets.join(", ")}, sample ${entry.sample}: ${scoreOf(entry.score)}`;
    const table = make("table", {}, make("thead", {}, row("th", headings)), make("tbody", {}, ...entry.ratings.map((cells) => row("td", cells))));
    const details = make("dl", {}, ...about.flatMap(([name, text]) => [make("dt", {}, name), make("dd", { dir: "auto" }, text)]));
    dialog.querySelector(".viewer").replaceChildren(...(pictured ? [picture(entry)] : []), make("div", {}, make("div", { className: "scrolls", tabIndex: 0 }, table), details, attemptsOf(entry)));
    if (!dialog.open) dialog.showModal();
  }

  function step(by) {
    const place = chosen.indexOf(viewed) + by;
    if (chosen[place]) go("gallery", { open: chosen[place].id }, true);
  }

  views.push({
    place: "gallery",
    draw(settings) {
      for (const field of form.elements) if (field.value !== (settings.get(field.name) ?? "")) field.value = settings.get(field.name) ?? "";
      const open = entries[settings.get("open")] ?? null;
      lines = choose(filters());
      chosen = lines.flatMap((line) => line.cells.flat());
      const reached = lines.findIndex((line) => line.cells.flat().includes(open)) + 1;
      first = Math.max(Number(settings.get("first")) || AT_ONCE, AT_ONCE * Math.ceil(reached / AT_ONCE));
      if (listed !== (listed = JSON.stringify([filters(), first]))) list();
      view(open);
    },
  });
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = (event) => go("gallery", { ...filters(), first: "" }, event.target.type === "number" && address().place === "gallery");
  more.onclick = () => {
    const before = all("button", area).length;
    go("gallery", { ...filters(), first: first + AT_ONCE }, true);
    all("button", area)[before].focus();
  };
  // Closing undoes the click that opened it, or Back would seem to do nothing.
  const close = () => (viewed === clicked ? history.back() : go("gallery", { open: "", first }, true));
  dialog.oncancel = (event) => (event.preventDefault(), close());
  dialog.onkeydown = (event) => step({ ArrowLeft: -1, ArrowRight: 1 }[event.key]);
  for (const button of all("[data-step]", dialog)) button.onclick = () => (button.dataset.step === "close" ? close() : step(Number(button.dataset.step)));
  addEventListener("beforeprint", print);
  addEventListener("afterprint", () => document.getElementById("printed").replaceChildren());
  addEventListener("hashchange", () => address().place === "gallery" || dialog.close(), true);
}

if (document.getElementById("entries")) {
  startGallery(document.getElementById("gallery"), JSON.parse(document.getElementById("entries").textContent));
}

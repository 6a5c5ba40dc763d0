"use strict";
// A little Markdown, built from nodes so that text stays text. Links, images and HTML are shown as written.

function node(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) made.append(child);
  return made;
}

// Stars that touch a word or a bracket are arithmetic, as in 2**3 + 2**4.
const SPAN = /(`[^`\n]+`|(?<![\w*)])\*\*(?=\S)[^*\n]+(?<=\S)\*\*(?![\w*]))/;
const FENCE = /^\s*(`{3,}|~{3,})[^`~]*$/;
const HEADING = /^#{1,6} (.+)/;
const ITEM = /^( *)([-*]|\d{1,3}[.)]) (.*)/;
const TABLE_RULE = /^(?=.*\|)(?=.*--)[ |:-]+$/;

function inline(text) {
  return text.split(SPAN).map((part, place) => {
    if (place % 2 === 0) return part;
    return part[0] === "`" ? node("code", {}, part.slice(1, -1)) : node("strong", {}, inline(part.slice(2, -2)));
  });
}

function listItem(line) {
  const [, indent, marker, text] = line.match(ITEM);
  const item = node("li", {}, inline(text));
  item.style.marginInlineStart = `${Math.min(indent.length, 12) / 2 + 0.4}em`;
  // The writer's own numbers, even if they are out of order.
  if (marker.length > 1) item.style.listStyleType = `"${marker} "`;
  return item;
}

function tableRow(line, tag) {
  const cells = line.trim().replace(/^\||\|$/g, "").split(/(?<!\\)\|/);
  return node("tr", {}, cells.map((cell) => node(cell.trim() ? tag : "td", {}, inline(cell.trim()))));
}

function markdown(text) {
  const lines = text.split(/\r\n|[\r\n\u2028\u2029]/);
  const blocks = [];
  let at = 0;
  const takeWhile = (test) => {
    const start = at;
    while (at < lines.length && test(lines[at])) at++;
    return lines.slice(start, at);
  };
  const atTable = () => lines[at].includes("|") && TABLE_RULE.test(lines[at + 1] ?? "");
  const isProse = (line) => line.trim() && !atTable() && ![FENCE, HEADING, ITEM].some((kind) => kind.test(line));
  while (at < lines.length) {
    const line = lines[at];
    if (FENCE.test(line)) {
      const fence = line.match(FENCE)[1];
      at++;
      blocks.push(node("pre", {}, takeWhile((code) => code.trim() !== fence).join("\n")));
      at++;
    } else if (atTable()) {
      at += 2;
      const rows = takeWhile((row) => row.includes("|")).map((row) => tableRow(row, "td"));
      blocks.push(node("table", { dir: "auto" }, tableRow(line, "th"), rows));
    } else if (HEADING.test(line)) {
      blocks.push(node("h4", { dir: "auto" }, inline(lines[at++].match(HEADING)[1])));
    } else if (ITEM.test(line)) {
      blocks.push(node("ul", { dir: "auto" }, takeWhile((item) => ITEM.test(item)).map(listItem)));
    } else if (line.trim()) {
      blocks.push(node("p", {}, inline(takeWhile(isProse).join("\n"))));
    } else {
      at++;
    }
  }
  return blocks;
}

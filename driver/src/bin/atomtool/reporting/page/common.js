"use strict";
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("data").textContent);

/** Children that are strings become text nodes, so nothing from the source is ever markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(2).filter((it) => it || it === 0)) {
    made.append(child);
  }
  return made;
}

function group(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
  }
  return groups;
}

const position = (it) => (it.line ? `${it.file}:${it.line}` : it.file);

/** What stands between backticks is code. */
const prose = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
const note = (title, ...body) => [element("dt", {}, title), element("dd", { className: title }, body)];

/** For `map` over pairs of a number and a text. */
function sourceLine([number, text], index, near) {
  const line = element("div", { className: "line" }, element("span", {}, number), element("code", {}, text ?? "(not quoted)"));
  line.classList.toggle("directive", /^\s*#\s*pragma/.test(text));
  line.classList.toggle("after-gap", index > 0 && near[index - 1][0] !== number - 1);
  return line;
}

/** Fills the card of the source, with its marked line in the middle. */
function showLines(file, lines) {
  const source = element("div", { className: "source scroll" }, lines);
  byId("files").replaceChildren(element("h2", {}, file), source);
  const marked = source.querySelector(".marked");
  source.scrollTop = marked.offsetTop - (source.clientHeight - marked.offsetHeight) / 2;
}

// Draws the dashboard from the data in its page. Text only ever enters as text
// nodes. This file passes through the template engine, so it has no doubled braces.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const filterBox = document.getElementById("filter");
const axisBox = document.getElementById("axis");
const svgNamespace = new DOMParser().parseFromString("<svg></svg>", "text/html").body.firstChild.namespaceURI;
const COLOURS = 8;
const MOST_ROWS = 12;
const PLOT = {left: 52, right: 8, top: 8, bottom: 148, height: 170};

function html(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function svg(tag, attributes, ...children) {
  const element = document.createElementNS(svgNamespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const colourOf = (line) => "series" + line % COLOURS;
const keyOf = (line) => html("span", "key " + colourOf(line), data.lines[line]);
const dateOf = (run) => new Date(Math.min(run.time, 8e12) * 1000).toISOString().slice(0, 16).replace("T", " ");
const commitOf = (run) => run.commit.replace(/^([0-9a-f]{12})[0-9a-f]+/, "$1") || dateOf(run);
const compact = new Intl.NumberFormat("en", {notation: "compact", maximumSignificantDigits: 3});

function format(value, unit) {
  if (unit === "s") return value < 1 ? compact.format(value * 1000) + " ms" : compact.format(value) + " s";
  if (unit === "of the budget") return compact.format(value * 100) + "%";
  return compact.format(value) + (unit === "x" ? "x" : "");
}

// Returns the first few of `items` as elements, and a button that adds the rest.
function firstFew(items, toElement) {
  const elements = items.slice(0, MOST_ROWS).map(toElement);
  if (items.length <= MOST_ROWS) return elements;
  const more = html("button", "", "Show all " + items.length);
  more.onclick = () => more.replaceWith(...items.slice(MOST_ROWS).map(toElement));
  return [...elements, more];
}

// Returns each run's place along the horizontal axis, from 0 to 1.
function placesOfRuns() {
  const order = new Map();
  const values = data.runs.map((run, index) => {
    if (axisBox.value === "time") return run.time;
    const commit = run.commit || index;
    if (!order.has(commit)) order.set(commit, order.size);
    return order.get(commit);
  });
  const span = values.reduce((a, b) => Math.max(a, b)) - values[0];
  return values.map((value) => span > 0 ? (value - values[0]) / span : 0.5);
}

// Calls `show` with the one of `items` that lies nearest to the pointer.
function followPointer(picture, items, distance, show) {
  picture.onpointermove = picture.onpointerdown = (event) => {
    const box = picture.getBoundingClientRect();
    const from = (item) => distance(item, event.clientX - box.left, event.clientY - box.top, box.width);
    show(items.reduce((best, item) => from(item) < from(best) ? item : best));
  };
}

function verticalRange(series, lines) {
  let low = Infinity;
  let high = series.kind === "speed" ? 0 : 1;
  for (const line of lines) {
    for (const [, median] of line.points) {
      low = Math.min(low, median);
      high = Math.max(high, median);
    }
  }
  // A failure can be a million times its budget, and would flatten the rest.
  if (series.kind === "error") return [0, Math.min(high * 1.1, 3)];
  return [Math.min(low, series.kind === "ratio" ? 1 : low) * 0.92, high * 1.06];
}

function drawChart(figure, series, lines, places) {
  const [, picture, readout] = figure.children;
  const width = picture.clientWidth;
  const [low, high] = verticalRange(series, lines);
  const x = (run) => Math.round(10 * (PLOT.left + places[run] * (width - PLOT.left - PLOT.right))) / 10;
  const y = (value) => Math.round(PLOT.bottom - (PLOT.bottom - PLOT.top) * Math.min(1, Math.max(0, (value - low) / (high - low))));
  const across = (value, className) => svg("line", {class: className, x1: PLOT.left, x2: width - PLOT.right, y1: y(value), y2: y(value)});
  const parts = [];
  for (const share of [0, 1 / 3, 2 / 3, 1]) {
    const value = low + share * (high - low);
    parts.push(across(value, "grid"), svg("text", {x: PLOT.left - 6, y: y(value) + 4, "text-anchor": "end"}, format(value, series.unit)));
  }
  for (const [run, anchor] of [[0, "start"], [places.lastIndexOf(1), "end"]]) {
    if (run < 0) continue;
    const label = axisBox.value === "time" ? dateOf(data.runs[run]) : commitOf(data.runs[run]).slice(0, 16);
    parts.push(svg("text", {x: x(run), y: PLOT.height - 6, "text-anchor": anchor}, label));
  }
  if (series.kind !== "speed") parts.push(across(1, series.kind === "error" ? "rule fail" : "rule soft"));
  for (const line of lines) {
    const points = [...line.points].sort((a, b) => places[a[0]] - places[b[0]]);
    const trace = (column) => points.map((point) => x(point[0]) + " " + y(point[column]));
    parts.push(svg("g", {class: colourOf(line.line)},
      svg("path", {class: "band", d: "M" + [...trace(3), ...trace(2).reverse()].join("L") + "Z"}),
      svg("path", {class: "trace", d: "M" + trace(1).join("L")}),
      svg("path", {class: "dots", d: points.length > 60 ? "" : trace(1).map((at) => "M" + at + "h0").join("")}),
      svg("path", {class: "spoiled", d: trace(1).filter((_, i) => points[i][4]).map((at) => "M" + at + "m-3-3l6 6m0-6l-6 6").join("")})));
    for (const shift of line.shifts) {
      parts.push(svg("line", {class: "rule " + (shift.ratio < 1 ? "fail" : "pass"), x1: x(shift.after), x2: x(shift.after), y1: PLOT.top, y2: PLOT.bottom}));
    }
  }
  const marker = svg("circle", {r: 0});
  picture.replaceChildren(...parts, marker);

  const all = lines.flatMap((line) => line.points.map((point) => [line.line, ...point]));
  const show = ([line, run, median, least, most]) => {
    for (const [name, value] of Object.entries({r: 4, cx: x(run), cy: y(median), class: colourOf(line)})) marker.setAttribute(name, value);
    const interval = least < most ? ` (${format(least, series.unit)} to ${format(most, series.unit)})` : "";
    const {host} = data.runs[run];
    readout.replaceChildren(html("span", "key " + colourOf(line), format(median, series.unit) + interval),
      `${commitOf(data.runs[run])}, ${dateOf(data.runs[run])}, ${host}`);
  };
  followPointer(picture, all, ([, run, median], atX, atY) => Math.hypot(x(run) - atX, y(median) - atY), show);
  show(all.reduce((newest, point) => point[1] > newest[1] ? point : newest));
}

// Charts are drawn as they come into view, so their number costs little.
const drawings = new WeakMap();
const observer = new IntersectionObserver((entries) => {
  for (const {target, isIntersecting} of entries) {
    if (isIntersecting) reveal(target);
  }
}, {rootMargin: "1500px"});

function reveal(figure) {
  observer.unobserve(figure);
  drawings.get(figure)?.();
  drawings.delete(figure);
}

function chart({series, lines}, places) {
  const unit = series.kind === "speed" ? ` ${series.unit}, ${series.lowerIsBetter ? "lower" : "higher"} is better` : "";
  const figure = html("figure", "", html("figcaption", "", series.name, html("small", "", unit)),
    svg("svg", {role: "img", "aria-label": series.name}), html("small", "readout"));
  drawings.set(figure, () => drawChart(figure, series, lines, places));
  observer.observe(figure);
  return figure;
}

function changeTable(shown) {
  const changes = shown.flatMap(({series, lines}) => lines.flatMap((line) => line.shifts.map((shift) => ({series, line, ...shift}))));
  if (changes.length === 0) return html("p", "", "None.");
  const row = (tag, ...cells) => html("tr", "", ...cells.map((cell) => html(tag, "", cell)));
  return html("table", "", row("th", "Change", "Commits", "Series", "Line"),
    ...firstFew(changes.sort((a, b) => b.after - a.after), ({series, line, before, after, ratio}) => row("td",
      html("code", ratio < 1 ? "fail" : "pass", `${ratio < 1 ? "slower" : "faster"}, ${ratio.toFixed(2)}x`),
      html("code", "", commitOf(data.runs[before]) + ".." + commitOf(data.runs[after])),
      series.name, html("small", "", keyOf(line.line)))));
}

function verdictStrip(line, places) {
  const runs = [...data.runs.keys()].filter((run) => data.runs[run].line === line);
  const width = Math.min(8, Math.max(2, 600 / data.runs.length));
  // Failures come last, so that no pass covers one.
  const picture = svg("svg", {viewBox: "-5 0 1010 1", preserveAspectRatio: "none"}, ...["pass", "incomplete", "fail"].map((verdict) =>
    svg("path", {class: verdict, "stroke-width": width, "vector-effect": "non-scaling-stroke",
      d: runs.filter((run) => data.runs[run].verdict === verdict).map((run) => `M${1000 * places[run]} 0v1`).join("")})));
  const readout = html("small", "");
  const show = (index) => {
    const run = data.runs[index];
    readout.replaceChildren(html("b", run.verdict, run.verdict), ` at ${commitOf(run)}, ${dateOf(run)}, ${run.host}`, run.problems.length ? ": " + run.problems.join(", ") : "");
  };
  followPointer(picture, runs, (run, atX, _, whole) => Math.abs(places[run] * whole - atX) - (data.runs[run].verdict === "pass" ? 0 : 4), show);
  show(runs.at(-1));
  const passed = runs.filter((run) => data.runs[run].verdict === "pass").length;
  return html("div", "strip", html("p", "", keyOf(line), html("span", "soft", `${passed} of ${runs.length} passed`)), picture, html("p", "", readout));
}

function draw() {
  const words = filterBox.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = (...texts) => words.every((word) => texts.some((text) => text.toLowerCase().includes(word)));
  const places = placesOfRuns();
  const shown = data.series
    .map((series) => ({series, lines: series.lines.filter((line) => matches(series.name, data.lines[line.line]))}))
    .filter(({lines}) => lines.length > 0);
  const judged = [...new Set(data.runs.map((run) => run.line))].filter((line) => matches(data.lines[line]));
  const fill = (id, elements) => {
    document.getElementById(id).hidden = elements.length === 0;
    document.getElementById(id).querySelector("div").replaceChildren(...elements);
  };
  observer.disconnect();
  fill("changes", shown.length > 0 ? [changeTable(shown)] : []);
  fill("verdicts", firstFew(judged, (line) => verdictStrip(line, places)));
  for (const kind of ["speed", "ratio", "error"]) {
    fill(kind, shown.filter(({series}) => series.kind === kind).map((each) => chart(each, places)));
  }
  // The observer would leave them blank until the next frame.
  [...document.querySelectorAll("figure")].slice(0, 4).forEach(reveal);
  const drawn = new Set(shown.flatMap(({lines}) => lines.map((line) => line.line)));
  document.getElementById("legend").replaceChildren(...firstFew([...drawn].sort((a, b) => a - b), keyOf));
  document.getElementById("nothing").hidden = shown.length + judged.length > 0;
}

if (new Set(data.runs.map((run) => run.commit)).size < 2) axisBox.value = "time";
filterBox.oninput = axisBox.onchange = draw;
// A phone fires this whenever its address bar hides.
let drawnWidth = innerWidth;
onresize = () => {
  if (drawnWidth !== innerWidth) draw();
  drawnWidth = innerWidth;
};
draw();

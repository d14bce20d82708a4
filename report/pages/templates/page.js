// Draws each <figure> of a page with Vega-Lite, when it comes into view.
"use strict";

// What the functions of charts.js need to know about the page. The dashboard
// adds its runs and the state of its controls.
const context = {};

const darkMode = matchMedia("(prefers-color-scheme: dark)");
const cssColour = (name) => getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();

function chartConfig({ink, soft, line}) {
  const text = {labelColor: soft, labelFontSize: 11, titleColor: ink, titleFontSize: 12, titleFontWeight: 500};
  return {
    // Vega-Lite would build descriptions from titles, which can hold users' text.
    aria: false,
    background: null,
    font: "system-ui, sans-serif",
    view: {stroke: null},
    axis: {...text, domainColor: line, tickColor: line, gridColor: line, labelOverlap: "greedy", labelSeparation: 6},
    legend: {...text, orient: "bottom", symbolOpacity: 1, offset: 8, titleLimit: 280},
    text: {color: ink, fontSize: 11},
  };
}

const tooltip = Object.assign(document.createElement("div"), {id: "tooltip", hidden: true});
document.body.append(tooltip);

function showTooltip(_handler, event, _item, text) {
  tooltip.hidden = !text;
  if (!text) return;
  tooltip.textContent = text;
  const left = Math.min(event.clientX + 12, document.documentElement.clientWidth - tooltip.offsetWidth - 4);
  const below = event.clientY + 12 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = Math.max(0, left) + "px";
  tooltip.style.top = event.clientY + (below ? 12 : -12 - tooltip.offsetHeight) + "px";
}

const views = new Map();

async function draw(figure) {
  observer.unobserve(figure);
  const names = ["ink", "soft", "line", "paper", "good", "bad", "warn", "neutral"];
  const colours = Object.fromEntries(names.map((name) => [name, cssColour(name)]));
  const page = {...context, colours, dark: darkMode.matches, width: figure.clientWidth};
  const {renderer = "svg", ...specification} = charts[figure.dataset.kind](JSON.parse(figure.dataset.chart), page);
  const compiled = vegaLite.compile(
    {width: page.width, autosize: {type: "fit-x", contains: "padding"}, ...specification},
    {config: chartConfig(colours)});
  views.get(figure)?.finalize();
  const view = new vega.View(vega.parse(compiled.spec), {renderer, container: figure, tooltip: showTooltip});
  views.set(figure, view);
  await view.runAsync();
  figure.classList.remove("waiting");
}

const observer = new IntersectionObserver((entries) => {
  for (const {target, isIntersecting} of entries) {
    if (isIntersecting) draw(target);
  }
}, {rootMargin: "600px"});

function redraw() {
  for (const figure of document.querySelectorAll("figure")) {
    if (!views.has(figure)) figure.classList.add("waiting");
    observer.unobserve(figure);
    observer.observe(figure);
  }
}

// Gives the dashboard a filter, and a choice of horizontal axis.
function addControls(controls) {
  const placeholder = "Filter by benchmark, subject, testbed or hardware";
  const filter = Object.assign(document.createElement("input"), {type: "search", placeholder, ariaLabel: "Filter"});
  const axis = Object.assign(document.createElement("select"), {ariaLabel: "Horizontal axis"});
  axis.append(new Option("By run", "run"), new Option("By time", "time"));
  controls.append(filter, axis);
  context.runs = JSON.parse(controls.dataset.runs);
  const series = [...document.querySelectorAll(".series")].map(
    (section) => [section, JSON.parse(section.querySelector("figure").dataset.chart)]);

  function update() {
    const words = filter.value.toLowerCase().split(/\s+/);
    context.matches = (...texts) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
    context.axis = axis.value;
    for (const [section, {name, lines}] of series) {
      section.hidden = !lines.some((line) => context.matches(name, line.keywords));
    }
    for (const item of document.querySelectorAll(".job, #changes tr:has(td)")) {
      item.hidden = !context.matches(item.dataset.keywords ?? item.textContent);
    }
    const groups = [...document.querySelectorAll(".group")];
    for (const group of groups) group.hidden = !group.querySelector(":is(.series, .job, #changes tr:has(td)):not([hidden])");
    document.getElementById("nothing").textContent = groups.every((group) => group.hidden) ? "Nothing matches that filter." : "";
    redraw();
  }
  filter.oninput = axis.onchange = update;
  update();
}

// These tables repeat a chart. They stay open only where scripts are blocked.
for (const details of document.querySelectorAll("details.figures")) details.open = false;

const controls = document.getElementById("controls");
if (controls) addControls(controls);
redraw();
darkMode.onchange = redraw;
onbeforeprint = () => document.querySelectorAll("figure.waiting").forEach(draw);
// A phone reports a new height whenever its address bar hides.
let drawnWidth = innerWidth;
onresize = () => {
  if (drawnWidth !== innerWidth) redraw();
  drawnWidth = innerWidth;
};

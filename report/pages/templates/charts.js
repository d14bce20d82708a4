// A Vega-Lite specification for each kind of chart.
//
// Each function of `charts` takes the data that the C++ code wrote, and the
// page's width and colours. Users' text enters a specification only as a value
// or a title. It must never become a field's name or part of an expression.
// A row's `tip` is what is shown when the pointer is on its mark.
"use strict";

// After Okabe and Ito's colours, which readers with colour blindness can tell apart.
const PALETTE = ["#1f85c9", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8c6d31", "#888888"];
const PRECISIONS = ["fp32", "bf16", "int8", "fp8", "fp16", "tf32"];
const HEIGHT = 230;

const distinct = (rows, field) => [...new Set(rows.map((row) => row[field]))];
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const number = (field, more) => ({field, type: "quantitative", ...more});
const category = (field, domain, more) => ({field, type: "nominal", scale: {domain}, ...more});
// Labels such as 0, 500 and 1.5k. A plain format would give "0k" and "0.5k".
const siPrefixes = {labelExpr: "format(datum.value, datum.value < 1 ? '~r' : '~s')"};
const tip = {field: "tip"};
const threeDigits = (value) => Number(value.toPrecision(3)).toLocaleString("en", {maximumFractionDigits: 20});

// A transparent outline makes a small point easy to point at.
const dot = (more) => ({type: "point", filled: true, opacity: 1, size: 45, stroke: "transparent", strokeWidth: 10, ...more});

const crossIfDisturbed = {
  shape: {condition: {test: "datum.disturbed", value: "cross"}, value: "circle"},
  size: {condition: {test: "datum.disturbed", value: 110}, value: 45},
};

// Colours marks by `field`. The legend has a column unless one row is wide enough.
function colourBy(field, domain, page, range = domain.map((_, i) => PALETTE[i % PALETTE.length])) {
  const fitsInRow = domain.join("").length * 6.5 + domain.length * 30 < page.width - 80;
  const legend = {title: null, direction: fitsInRow ? "horizontal" : "vertical", labelLimit: page.width - 90, symbolLimit: 12};
  return {field, type: "nominal", scale: {domain, range}, legend};
}

function colourByPrecision(rows, page) {
  const domain = distinct(rows, "precision");
  const all = [...new Set([...PRECISIONS, ...domain])];
  return colourBy("precision", domain, page, domain.map((name) => PALETTE[all.indexOf(name) % PALETTE.length]));
}

// Long names fit any width if each stands above its bar. A row has a `name`, a `value` and a `label`.
function bars(rows, title, color) {
  const values = rows.map((row, index) => ({...row, index, text: `${row.name}: ${row.label}`}));
  return {
    data: {values},
    height: 36 * rows.length,
    encoding: {y: {field: "index", type: "ordinal", axis: null}},
    layer: [
      {mark: {type: "bar", height: 14, yOffset: 8}, encoding: {x: number("value", {title, axis: {...siPrefixes, tickCount: 5, grid: false}}), color, tooltip: {field: "text"}}},
      {mark: {type: "text", align: "left", x: 0, dy: -7, fontSize: 12, limit: {expr: "width"}}, encoding: {text: {field: "text"}}},
    ],
  };
}

// The dashboard's horizontal axis, and what places the run `index` on it.
function axisOfRuns({runs, axis, width}) {
  const tickCount = Math.max(2, Math.floor(width / 110));
  if (axis === "time") {
    const scale = {type: "utc", domain: [runs[0].time, runs.at(-1).time], padding: 8};
    return [{field: "x", type: "temporal", title: "Start (UTC)", scale, axis: {tickCount, grid: false}}, (index) => runs[index].time];
  }
  const scale = {domain: [1, runs.length], nice: false, zero: false, padding: 8};
  return [number("x", {title: "Run", scale, axis: {tickCount, tickMinStep: 1, format: "d", grid: false, labelExpr: "datum.value < 1 ? '' : datum.label"}}), (index) => index + 1];
}

function describeRun({commit, time, host}) {
  const date = new Date(time).toJSON()?.slice(0, 16).replace("T", " ");
  return `${commit}\n${date} UTC, on ${host}`;
}

const charts = {
  // Speed against a setting that has an order. The first subject's rows also
  // have the speed of perfect scaling, and that of the hardware's peak arithmetic.
  sweep({rows, axis, unit, linear}, page) {
    const values = rows.map((row) => ({
      ...row,
      x: linear ? Number(row.point) : row.point,
      tip: `${row.series}\n${axis}: ${row.point}\n${row.label}${row.disturbed ? "\nThe machine was disturbed" : ""}`,
    }));
    const guides = [["ideal", "ideal scaling", [5, 4]], ["ceiling", "hardware ceiling", [1, 3]]]
      .map(([field, series, strokeDash]) => ({
        series, strokeDash,
        values: values.filter((row) => row[field]).map((row) => ({x: row.x, value: row[field], series})),
      }))
      .filter((guide) => guide.values.length > 1);
    const subjects = distinct(rows, "series");
    const range = [...subjects.map((_, i) => PALETTE[i % PALETTE.length]), ...guides.map(({series}) => series === "ideal scaling" ? page.colours.soft : page.colours.bad)];
    const color = colourBy("series", [...subjects, ...guides.map(({series}) => series)], page, range);
    const points = distinct(values, "x");
    const x = linear
      ? number("x", {scale: {zero: false, nice: false, padding: 20}, axis: {values: points, format: "d"}})
      : category("x", points, {axis: {labelAngle: 0}});
    const y = number("value", {title: unit, axis: {...siPrefixes, tickCount: 5}});
    return {
      data: {values},
      height: HEIGHT,
      encoding: {x: {...x, title: axis}, y, color},
      layer: [
        ...guides.map(({values, strokeDash}) => ({data: {values}, mark: {type: "line", strokeDash, strokeWidth: 1.5}})),
        {mark: "line"},
        {mark: "rule", encoding: {y: {...y, field: "low"}, y2: {field: "high"}}},
        {mark: dot(), encoding: {tooltip: tip, ...crossIfDisturbed}},
      ],
    };
  },

  // Speed under settings that have no order.
  settings({rows, unit}, page) {
    const subjects = distinct(rows, "series");
    const color = {...colourBy("series", subjects, page), ...(subjects.length === 1 && {legend: null})};
    return bars(rows.map((row) => ({...row, name: row.point, label: row.label + (row.disturbed ? " (disturbed)" : "")})), unit, color);
  },

  timeSplit({rows, axis}, page) {
    const stages = distinct(rows, "stage");
    return {
      data: {values: rows.map((row) => ({...row, order: stages.indexOf(row.stage), tip: `${row.stage}: ${threeDigits(100 * row.share)}%`}))},
      height: HEIGHT,
      mark: "bar",
      encoding: {
        x: category("point", distinct(rows, "point"), {title: axis, axis: {labelAngle: 0}}),
        y: number("share", {title: "Share of the time", scale: {domain: [0, 1]}, axis: {format: "%", tickCount: 5}}),
        color: colourBy("stage", stages, page),
        order: {field: "order"},
        tooltip: tip,
      },
    };
  },

  load({rows, bound, tailName}, page) {
    const values = rows.flatMap((row) => [[tailName, row.tail], ["median", row.median]].map(([statistic, seconds]) => ({
      series: row.series, rate: row.rate, statistic, ms: 1000 * seconds,
      tip: `${row.series}\n${threeDigits(row.rate)} requests/s\n${statistic}: ${threeDigits(1000 * seconds)} ms`,
    }))).filter((row) => row.ms > 0);
    const ticks = [0.1, 1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((decade) => [decade, 2 * decade, 5 * decade]);
    const x = number("rate", {title: "Load (requests/s)", axis: {tickCount: 6}});
    const y = number("ms", {title: "Latency (ms)", scale: {type: "log", nice: false, padding: 12}, axis: {values: ticks, format: ",~r"}});
    const color = colourBy("series", distinct(rows, "series"), page);
    const strokeDash = category("statistic", [tailName, "median"], {legend: {title: null, orient: "top"}});
    const limit = {values: [{ms: 1000 * bound}]};
    return {
      data: {values},
      height: HEIGHT,
      layer: [
        {data: limit, mark: {type: "rule", color: page.colours.bad}, encoding: {y}},
        {data: limit, mark: {type: "text", text: "latency bound", color: page.colours.bad, align: "left", x: 4, dy: -7}, encoding: {y}},
        {mark: "line", encoding: {x, y, color, strokeDash}},
        {mark: dot({size: 30}), encoding: {x, y, color, tooltip: tip}},
      ],
    };
  },

  ranking({rows, unit}, page) {
    return bars(rows.map((row) => ({...row, name: `${row.rank}. ${row.name}`})), unit, colourByPrecision(rows, page));
  },

  // Points that are too close to be named share a label with their ranks.
  speedAgainstError({rows, unit}, page) {
    const values = rows.filter((row) => row.error > 0).map((row) => ({
      ...row, tip: `${row.rank}. ${row.name}\n${row.label}\nerror: ${row.error.toPrecision(2)}`,
    }));
    const top = largest(values.map((row) => row.value));
    const decades = values.map((row) => Math.log10(row.error));
    const [first, last] = [Math.floor(Math.min(...decades)), Math.ceil(largest(decades) + 0.1)];
    const groups = [];
    for (const row of values) {
      const near = groups.find(([other]) => other.value - row.value < 0.06 * top && Math.abs(Math.log10(other.error / row.error)) < 0.5 * (last - first));
      if (near) near.push(row);
      else groups.push([row]);
    }
    // A label points towards the middle, from the group's point that is nearest to it.
    const labels = groups.map((group) => {
      const errors = group.map((row) => row.error);
      const isOnRight = 2 * Math.log10(errors[0]) > first + last;
      const text = group.length === 1 ? `${group[0].rank}. ${group[0].name}` : "ranks " + group.map((row) => row.rank).join(", ");
      return {
        data: {values: [{value: group[0].value, error: isOnRight ? Math.min(...errors) : largest(errors), text}]},
        mark: {type: "text", align: isOnRight ? "right" : "left", dx: isOnRight ? -8 : 8, limit: page.width / 2 - 40},
        encoding: {text: {field: "text"}},
      };
    });
    const ticks = Array.from({length: last - first + 1}, (_, i) => 10 ** (first + i));
    return {
      height: HEIGHT,
      encoding: {
        x: number("error", {title: "Relative error of an embedding (lower is better)", scale: {type: "log", domain: [ticks[0], ticks.at(-1)]}, axis: {values: ticks, format: ".0e"}}),
        y: number("value", {title: unit, scale: {domain: [0, 1.08 * top]}, axis: {...siPrefixes, tickCount: 5}}),
      },
      layer: [
        {data: {values}, mark: dot({size: 80}), encoding: {color: colourByPrecision(rows, page), tooltip: tip}},
        ...labels,
      ],
    };
  },

  // `shares` are errors over their budget, for each `tokensPerCell` tokens. Null is not finite.
  errorMap({layers, lengths, tokensPerCell}, page) {
    const levels = ["within budget", "up to 10 times over", "up to 100", "up to 1,000", "more", "NaN or infinite"];
    const range = [page.dark ? "#1d4429" : "#c9e7d0", "#fdd49e", "#fc8d59", "#d7301f", "#8f0a0a", "#8957e5"];
    const starts = [0];
    for (const length of lengths) starts.push(starts.at(-1) + length);
    const tokens = starts.pop();
    const values = layers.flatMap(({layer, shares}) => shares.map((share, cell) => {
      const [from, to] = [cell * tokensPerCell, Math.min(tokens, (cell + 1) * tokensPerCell)];
      const level = levels[share === null ? 5 : Math.min(4, Math.max(0, Math.ceil(Math.log10(share))))];
      const error = share === null ? level : `${threeDigits(share)} times the budget`;
      return {layer, from, to, level, tip: `Layer ${layer}, tokens ${from} to ${to - 1}\n${error}`};
    }));
    const x = number("from", {title: `Token, in ${lengths.length} sequences laid end to end`, scale: {domain: [0, tokens], nice: false}, axis: {grid: false, tickCount: 8}});
    return {
      height: layers.length * (layers.length > 16 ? 12 : 22),
      layer: [
        {data: {values}, mark: {type: "rect", strokeWidth: 0.5}, encoding: {
          x, x2: {field: "to"},
          y: {field: "layer", type: "ordinal", title: "Layer", scale: {paddingInner: 0.1}},
          fill: colourBy("level", levels, page, range),
          stroke: colourBy("level", levels, page, range),
          tooltip: tip,
        }},
        {data: {values: starts.slice(1).map((from) => ({from}))}, mark: {type: "rule", color: page.colours.ink, strokeWidth: 2}, encoding: {x}},
      ],
    };
  },

  // One series of the dashboard. A point is [run, median, low, high, disturbed].
  history({kind, name, unit, lowerIsBetter, lines: allLines}, page) {
    // More lines than colours could not be told apart, so those that ran last are drawn.
    const matching = allLines.filter((line) => page.matches(name, line.keywords));
    const newest = new Set([...matching].sort((a, b) => b.points.at(-1)[0] - a.points.at(-1)[0]).slice(0, PALETTE.length));
    const lines = matching.filter((line) => newest.has(line));
    const taken = new Set();
    const range = lines.map(({colour}) => {
      while (taken.has(colour % PALETTE.length)) ++colour;
      taken.add(colour % PALETTE.length);
      return PALETTE[colour % PALETTE.length];
    });
    const [x, placeOf] = axisOfRuns(page);
    const medians = lines.flatMap((line) => line.points.map((point) => point[1])).concat(kind === "speed" ? [] : [1]);
    const [bottom, top] = [-largest(medians.map((median) => -median)), largest(medians)];
    const [factor, shownUnit] = kind === "error" ? [100, "% of the budget"]
      : kind === "ratio" ? [1, "times the peer's speed"]
      : unit === "s" && top < 1 ? [1000, "ms"] : [1, unit];
    // A failure can be a million times its budget, and would flatten the rest.
    const domain = (kind === "error" ? [0, Math.min(3, 1.1 * top)] : [0.85 * bottom, 1.1 * top]).map((end) => factor * end);
    const values = lines.flatMap((line) => line.points.map(([run, median, low, high, disturbed]) => ({
      line: line.name, x: placeOf(run), value: factor * median, low: factor * low, high: factor * high, disturbed,
      tip: `${line.name}\n${threeDigits(factor * median)} ${shownUnit}${disturbed ? ", disturbed" : ""}\n${describeRun(page.runs[run])}`,
    })));
    const title = shownUnit + (kind === "speed" ? (lowerIsBetter ? " (lower is better)" : " (higher is better)") : "");
    const y = number("value", {title, scale: {domain, clamp: true, zero: false, nice: false}, axis: {tickCount: 4, ...siPrefixes}});
    const color = colourBy("line", lines.map((line) => line.name), page, range);
    if (lines.length < matching.length) color.legend.title = `${lines.length} of ${matching.length} lines; filter to see others`;
    // The newest change points are labelled, each on a row of its own and towards the middle.
    const shifts = lines.flatMap((line) => line.shifts).sort((a, b) => b.run - a.run).map(({run, slower, text}, row) => {
      const share = (placeOf(run) - x.scale.domain[0]) / (x.scale.domain[1] - x.scale.domain[0]);
      const isOnRight = share > 0.5;
      const color = slower ? page.colours.bad : page.colours.good;
      const words = `${text} at ${page.runs[run].commit}`;
      const data = {values: [{x: placeOf(run), text: isOnRight ? words + " ▾" : "▾ " + words}]};
      const label = {type: "text", color, y: -7 - 13 * row, align: isOnRight ? "right" : "left", dx: isOnRight ? 3 : -3,
                     limit: (page.width - 60) * Math.max(share, 1 - share)};
      return [
        {data, mark: {type: "rule", color, strokeDash: [4, 3]}, encoding: {x}},
        ...(row < 4 ? [{data, mark: label, encoding: {x, text: {field: "text"}}}] : []),
      ];
    });
    const level = {data: {values: [{value: factor}]}, mark: {type: "rule", strokeDash: [4, 3], color: kind === "error" ? page.colours.bad : page.colours.soft}, encoding: {y}};
    const size = {condition: {test: "datum.disturbed", value: 100}, value: page.runs.length > 100 ? 4 : 24};
    return {
      data: {values},
      height: 170,
      layer: [
        ...(kind === "speed" ? [] : [level]),
        {mark: {type: "area", opacity: 0.2}, encoding: {x, y: {...y, field: "low"}, y2: {field: "high"}, color}},
        {mark: {type: "line", strokeWidth: 1.3}, encoding: {x, y, color}},
        ...shifts.flat(),
        {mark: dot(), encoding: {x, y, color, tooltip: tip, ...crossIfDisturbed, size}},
      ],
    };
  },

  // A tick for each of a job's `runs`, in the colour of its outcome.
  verdicts({runs}, page) {
    const [x, placeOf] = axisOfRuns(page);
    const outcomes = ["pass", "measured", "partial pass", "incomplete", "fail"];
    const {good, neutral, warn, soft, bad} = page.colours;
    // Failures come last, so that no pass covers one.
    const values = runs.map((index) => ({...page.runs[index], x: placeOf(index)}))
      .map((run) => ({...run, tip: `${run.outcome}\n${describeRun(run)}\n${run.problems}`}))
      .sort((a, b) => outcomes.indexOf(a.outcome) - outcomes.indexOf(b.outcome));
    return {
      data: {values},
      height: 16,
      padding: 0,
      mark: {type: "tick", opacity: 1, size: 16, thickness: Math.min(10, Math.max(2, 0.7 * page.width / page.runs.length))},
      encoding: {x: {...x, axis: null}, color: {...colourBy("outcome", outcomes, page, [good, neutral, warn, soft, bad]), legend: null}, tooltip: tip},
    };
  },

  // A stretch of a protein. A cell is [column, index in `letters`, score].
  heatMap({wildType, firstNumber, letters, limit, cells}, page) {
    const scores = new Map(cells.map(([column, row, score]) => [`${column} ${row}`, score]));
    const values = [...wildType].flatMap((wild, column) => [...letters].map((letter, row) => {
      const [position, score] = [firstNumber + column, scores.get(`${column} ${row}`)];
      const kind = letter === wild ? "wild type" : score === undefined ? "not scored" : "scored";
      return {position, letter, score, kind, tip: `${wild}${position}${letter}: ${kind === "scored" ? score.toFixed(2) : kind}`};
    }));
    const positions = distinct(values, "position");
    const kinds = ["wild type", "not scored"].filter((kind) => values.some((row) => row.kind === kind));
    const middle = page.dark ? "#22272e" : "#f4f4f4";
    return {
      width: {step: 17},
      height: {step: 15},
      autosize: "pad",
      encoding: {
        x: category("position", positions, {title: "Position, with the wild type above", axis: {values: positions.filter((each) => each % 5 === 0), labelAngle: 0}}),
        y: category("letter", [...letters], {title: "New residue", axis: {labelOverlap: false, ticks: false, domain: false, labelPadding: 4}}),
      },
      layer: [
        {data: {values: values.filter((row) => row.kind === "scored")}, mark: {type: "rect", stroke: page.colours.paper, strokeWidth: 0.5}, encoding: {
          fill: number("score", {title: "Score", scale: {domain: [-limit, 0, limit], range: ["#d55e00", middle, page.dark ? "#3d9be9" : "#0072b2"], interpolate: "lab", clamp: true},
                                 legend: {gradientLength: 140, tickCount: 4, titleOrient: "left"}}),
          tooltip: tip,
        }},
        {data: {values: values.filter((row) => row.kind !== "scored")}, mark: {type: "point", stroke: page.colours.soft, strokeWidth: 1.2, size: 30, opacity: 1}, encoding: {
          shape: {field: "kind", type: "nominal", scale: {domain: kinds, range: kinds.map((kind) => kind === "wild type" ? "circle" : "M-1,1L1,-1")}, legend: {title: null, symbolStrokeColor: page.colours.soft}},
          tooltip: tip,
        }},
        {data: {values: positions.map((position, i) => ({position, wild: wildType[i]}))}, mark: {type: "text"}, encoding: {y: {value: -8}, text: {field: "wild"}}},
      ],
    };
  },

  // A row is [variant, score, measurement]. With `classes`, the measurement is an index into them.
  scatter({rows, column, classes}) {
    const values = rows.map(([variant, score, value], i) => ({
      score, value: classes[value] ?? value,
      // The golden ratio spreads the points of a class evenly.
      spread: (i * 0.618) % 1,
      tip: `${variant}\nscore: ${score.toFixed(2)}\n${column}: ${classes[value] ?? value}`,
    }));
    const y = classes.length > 0
      ? {y: {field: "value", type: "nominal", title: column, scale: {domain: [...classes].reverse(), padding: 0.2}}, yOffset: number("spread")}
      : {y: number("value", {title: column, scale: {zero: false}, axis: {tickCount: 6}})};
    return {
      data: {values},
      height: 320,
      mark: dot({color: PALETTE[0], size: 18, strokeWidth: 3, opacity: rows.length > 500 ? 0.4 : 0.8}),
      encoding: {x: number("score", {title: "The model's score", scale: {zero: false}, axis: {tickCount: 6}}), ...y, tooltip: tip},
    };
  },

  // A pair is [residue, residue, probability], with residues counted from 1.
  contacts({sequence, pairs}, page) {
    const name = (residue) => sequence[residue - 1] + residue;
    const side = page.width - 80;
    const cell = side / sequence.length;
    const half = Math.max(0.5, 1.25 / cell);  // A smaller mark could not be seen.
    const values = pairs.flatMap(([first, second, probability]) => [[first, second], [second, first]].map(([i, j]) => ({
      left: i - half, right: i + half, top: j - half, bottom: j + half, probability,
      tip: `${name(first)} and ${name(second)}: ${probability.toFixed(2)}`,
    }))).reverse();  // The likeliest are drawn last.
    const scale = {domain: [0.5, sequence.length + 0.5], nice: false, zero: false};
    const axis = {...(sequence.length < 10 ? {values: [...sequence].map((_, i) => i + 1)} : {tickCount: side / 70}), labelExpr: "slice(sequence, datum.value - 1, datum.value) + datum.value"};
    const range = page.dark ? ["#13283c", "#a5d6ff"] : ["#dcebf7", "#03305c"];
    const colour = number("probability", {title: "Probability of a contact", scale: {domain: [0, 1], range}, legend: {gradientLength: 160}});
    const residues = {values: [...sequence].map((letter, i) => ({letter, at: i + 1}))};
    const letter = {type: "text", fontSize: Math.min(11, 1.1 * cell), color: page.colours.soft};
    const [x, y] = [number("left", {title: "Residue", scale, axis}), number("top", {title: "Residue", scale: {...scale, reverse: true}, axis})];
    return {
      // So many elements would make an SVG slow.
      renderer: values.length > 20000 ? "canvas" : "svg",
      params: [{name: "sequence", value: sequence}],
      width: side,
      height: side,
      autosize: "pad",
      view: {stroke: page.colours.line},
      layer: [
        {data: {values}, mark: "rect", encoding: {
          x, x2: {field: "right"}, y, y2: {field: "bottom"},
          fill: colour,
          tooltip: tip,
        }},
        ...(cell < 6.5 ? [] : [
          {data: residues, mark: {...letter, y: -8}, encoding: {x: {...x, field: "at"}, text: {field: "letter"}}},
          {data: residues, mark: {...letter, x: side + 8}, encoding: {y: {...y, field: "at"}, text: {field: "letter"}}},
        ]),
      ],
    };
  },
};

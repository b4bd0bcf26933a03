// The page's data, and the one way that elements are made: text never passes through HTML.
"use strict";

const { head, texts, rows } = JSON.parse(document.getElementById("data").textContent);

/** A part of an id, such as "wg=64", as its name and value. */
const axisOf = texts.map((text) => {
  const equals = text.indexOf("=");
  return equals > 0 ? [text.slice(0, equals), text.slice(equals + 1)] : null;
});

const allCases = rows.map((row) => ({
  parts: row[0], suite: texts[row[1]], device: texts[row[2]], status: texts[row[3]],
  isBad: row[4] === 1, reason: texts[row[5]], replay: texts[row[6]], wg: texts[row[7]],
  items: texts[row[8]], ns: row[9], rate: row[10], flags: texts[row[11]],
  verdict: texts[row[12]] ?? "", ratio: texts[row[13]] ?? "",
}));

const idOf = (one) => one.parts.map((part) => texts[part]).join("/");
const valueOf = (one, axis) => axisOf[one.parts.find((part) => axisOf[part]?.[0] === axis)]?.[1];
const byNumber = new Intl.Collator("en", { numeric: true }).compare;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function groupBy(cases, keyOf) {
  const groups = new Map();
  for (const one of cases) {
    const key = keyOf(one);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(one);
  }
  return groups;
}

/** For each axis, the parts that give it a value among these cases. */
function partsByAxis(cases) {
  const seen = new Set();
  for (const one of cases) for (const part of one.parts) seen.add(part);
  return groupBy([...seen].filter((part) => axisOf[part]), (part) => axisOf[part][0]);
}

function duration(ns) {
  const [scale, unit] = ns < 1e3 ? [1, "ns"] : ns < 1e6 ? [1e3, "µs"] : [1e6, "ms"];
  return `${Number((ns / scale).toPrecision(4))} ${unit}`;
}

function sizeText(n) {
  return n >= 1024 && Number.isInteger(Math.log2(n)) ? `2^${Math.log2(n)}` : String(n);
}

"use strict";
// Names on hover, and sorting and searching of the sample table. Users' text is only ever set as textContent.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function heatTip(event) {
  const box = event.target.getBoundingClientRect();
  const { names, r } = data.heat;
  const cell = (offset, size) => Math.max(0, Math.min(names.length - 1, Math.floor((names.length * offset) / size)));
  const row = cell(event.clientY - box.top, box.height);
  const column = cell(event.clientX - box.left, box.width);
  if (row === column) return names[row];
  const value = r[Math.max(row, column)][Math.min(row, column)] / 1000;
  return `${names[row]}\n${names[column]}\nr = ${value.toFixed(3)}`;
}

function showTip(event) {
  const tip = byId("tip");
  const text = event.target.id === "heat" ? heatTip(event) : event.target.closest?.("[data-tip]")?.dataset.tip;
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  const below = event.clientY + 16;
  const top = below + tip.offsetHeight > innerHeight ? event.clientY - 12 - tip.offsetHeight : below;
  const left = Math.max(4, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 20));
  tip.style.transform = `translate(${left}px, ${top}px)`;
}
document.addEventListener("pointermove", showTip);
document.addEventListener("pointerdown", showTip);
document.addEventListener("scroll", () => (byId("tip").hidden = true), true);

const headers = [...byId("all").tHead.rows[0].cells];
const kinds = headers.map((header) => header.className);
const collator = new Intl.Collator("en", { numeric: true });
// Calls sort by gravity, not by name.
const GRAVITY = { drop: 3, verify: 2, unsure: 1, "not checked": 1, ok: 0, keep: 0, "n/a": -1, excluded: -1 };
let limit = data.page;

function drawTable() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = data.rows.filter((row) => {
    const text = words.length ? row.slice(0, -1).join("\n").toLowerCase() : "";
    return words.every((word) => text.includes(word));
  });
  const body = document.createElement("tbody");
  for (const row of found.slice(0, limit)) {
    const line = body.appendChild(document.createElement("tr"));
    line.dataset.tip = data.remarks[row.at(-1)];
    kinds.forEach((kind, column) => {
      const cell = Object.assign(line.insertCell(), { className: kind, textContent: row[column] });
      if (kind === "call" || kind === "action") cell.dataset.value = row[column];
    });
  }
  byId("all").tBodies[0].replaceWith(body);
  byId("shown").textContent = `${body.rows.length.toLocaleString("en")} of ${found.length.toLocaleString("en")} samples`;
  byId("more").hidden = found.length <= limit;
}

function sortBy(column) {
  const kind = kinds[column];
  const now = headers[column].getAttribute("aria-sort");
  const ascending = now ? now === "descending" : kind === "text";
  const size = kind === "number" ? Number : (call) => GRAVITY[call] ?? 2;
  const compare = (a, b) => (kind === "text" ? 0 : size(a) - size(b)) || collator.compare(a, b);
  data.rows.sort(({ [column]: a }, { [column]: b }) => (a === "") - (b === "") || (ascending ? 1 : -1) * compare(a, b));
  headers.forEach((header) => header.removeAttribute("aria-sort"));
  headers[column].setAttribute("aria-sort", ascending ? "ascending" : "descending");
  drawTable();
}

headers.forEach((header, column) => header.addEventListener("click", () => sortBy(column)));
byId("search").addEventListener("input", drawTable);
byId("more").addEventListener("click", () => {
  limit *= 4;
  drawTable();
});
document.querySelector(".controls").hidden = data.rows.length <= 12;
byId("more").hidden = data.rows.length <= limit;

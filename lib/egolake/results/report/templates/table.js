const section = document.querySelector("#participants");
const body = section.querySelector("tbody");
const rows = [...body.rows];
const headings = [...section.querySelectorAll("th")];
const natural = new Intl.Collator("en", { numeric: true });
const valueOf = (cell) => cell.dataset.value ?? cell.textContent.trim();

function compare(a, b) {
  return isNaN(a) || isNaN(b) ? natural.compare(a, b) : a - b;
}

function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  for (const each of headings) each.ariaSort = null;
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  const keyed = rows.map((row) => [valueOf(row.cells[heading.cellIndex]), row]);
  // A missing figure comes last either way.
  keyed.sort(([a], [b]) => (a === "") - (b === "") || direction * compare(a, b));
  body.append(...keyed.map(([, row]) => row));
}

function search(words) {
  for (const row of rows) {
    const cells = [...row.querySelectorAll(".text")];
    const text = cells.map(valueOf).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  section.querySelector("output").value = words.length ? `${shown} of ${rows.length} match` : "";
}

for (const heading of headings) {
  heading.tabIndex = 0;
  heading.addEventListener("click", () => sortBy(heading));
  heading.addEventListener("keydown", (event) => event.key === "Enter" && sortBy(heading));
}
const box = section.querySelector("input");
box.addEventListener("input", () => search(box.value.toLowerCase().split(/\s+/).filter(Boolean)));
section.querySelector(".search").hidden = false;

// Sorts and filters tables, and opens a candidate that a link points to.

function cellValue(row, column) {
  const cell = row.cells[column];
  return cell.dataset.value ?? cell.textContent.trim();
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const compare = heading.classList.contains("n")
    ? (a, b) => a - b
    : new Intl.Collator("en", { numeric: true }).compare;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const value = (row) => cellValue(row, heading.cellIndex);
  body.append(...[...body.rows].sort((a, b) => sign * compare(value(a), value(b))));
}

function makeSortable(root) {
  for (const heading of root.querySelectorAll("[data-sortable] thead th")) {
    const button = document.createElement("button");
    button.textContent = heading.textContent;
    button.addEventListener("click", () => sortBy(heading));
    heading.replaceChildren(button);
  }
}

document.addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const id of target.dataset.filters?.split(" ") ?? []) {
    for (const row of document.getElementById(id).tBodies[0].rows) {
      const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
      row.hidden = !words.every((word) => text.includes(word));
    }
  }
});

document.addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#gene-']");
  if (link) document.querySelector(link.hash).open = true;
});

makeSortable(document);

// The term picker. `terms` maps an id to { label, absent }; a change fires "terms" on the document.

const terms = new Map();
const termInput = byId("term");
const matchList = byId("matches");
let matches = [];
let active = 0;
let searching = Promise.resolve();

const findTerms = (text) => getJson(`/api/terms?${new URLSearchParams({ q: text })}`);
const termsChanged = () => document.dispatchEvent(new Event("terms"));

function drawTerms() {
  const rows = [...terms].map(([id, term]) => {
    const row = fromTemplate("term-row");
    const [name, absent, remove] = row.querySelectorAll("span, input, button");
    Object.assign(name, { textContent: term.label, title: id });
    Object.assign(absent, { checked: term.absent, ariaLabel: `${term.label} is absent` });
    remove.ariaLabel = `Remove ${term.label}`;
    absent.onchange = () => {
      term.absent = absent.checked;
      termsChanged();
    };
    remove.onclick = () => {
      terms.delete(id);
      row.remove();
      termInput.focus();
      termsChanged();
    };
    return row;
  });
  byId("terms").replaceChildren(...rows);
}

function setTerms(present, absent) {
  terms.clear();
  for (const { id, label } of present) terms.set(id, { label, absent: false });
  for (const { id, label } of absent) terms.set(id, { label, absent: true });
  drawTerms();
}

function addTerms(chosen) {
  for (const { id, label } of chosen) if (!terms.has(id)) terms.set(id, { label, absent: false });
  termInput.value = "";
  showMatches([]);
  drawTerms();
  termsChanged();
}

function showMatches(found) {
  matches = found;
  const options = found.map((term, index) => {
    const option = Object.assign(element("li", term.label), { id: `match-${index}`, role: "option" });
    option.append(element("small", [term.id, term.synonym].filter(Boolean).join(" · ")));
    option.onmousedown = (event) => event.preventDefault();
    option.onclick = () => addTerms([term]);
    return option;
  });
  matchList.replaceChildren(...options);
  matchList.hidden = !found.length;
  termInput.ariaExpanded = found.length > 0;
  activate(0);
}

function activate(index) {
  active = index;
  const options = [...matchList.children];
  options.forEach((option, place) => (option.ariaSelected = place === index));
  termInput.setAttribute("aria-activedescendant", options[index]?.id ?? "");
}

async function search() {
  const text = termInput.value;
  const found = text.trim() ? await findTerms(text) : [];
  if (text !== termInput.value) return;
  showMatches(found);
  byId("no-match").textContent = text.trim() && !found.length ? "No term matches." : "";
}

// A pasted list of ids is added whole, and those that were not found are counted.
function pick() {
  const listed = new Set(termInput.value.toUpperCase().match(/HP[:_ ]?\d+/g)).size;
  const lost = listed - matches.length;
  addTerms(listed ? matches : [matches[active]]);
  if (lost > 0) byId("no-match").textContent = `${lost} of the ids added no phenotype term.`;
}

termInput.addEventListener("input", () => (searching = search()));
termInput.addEventListener("blur", () => showMatches([]));
termInput.addEventListener("keydown", async (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && matches.length) {
    event.preventDefault();
    activate((active + step + matches.length) % matches.length);
  } else if (step) {
    searching = search();
  } else if (event.key === "Escape") {
    showMatches([]);
  } else if (event.key === "Enter") {
    await searching;
    if (matches.length) pick();
  }
});

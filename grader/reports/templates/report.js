// Only a page of rows is ever in the document, which keeps a class of thousands quick.
const PAGE = 100;
const find = (selector) => document.querySelector("#students " + selector);
const headers = [...find("thead tr").cells];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const rows = [...find("tbody").rows].map((element) => {
  const cells = [...element.cells].map((cell) => cell.textContent.trim());
  return { element, cells, text: plain([cells[0], cells[1], cells.at(-1)].join(" ")) };
});
const collator = new Intl.Collator(undefined, { numeric: true });
let limit = PAGE;

function show() {
  const words = plain(find("input").value).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
  const shown = found.slice(0, limit).map((row) => row.element);
  for (const element of shown) element.hidden = false;
  find("tbody").replaceChildren(...shown);
  find("output").value = "Showing " + shown.length + " of " + found.length;
  find("#more").hidden = shown.length === found.length;
}

function sortBy(header, column) {
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  const compare = header.classList.contains("n") ? (a, b) => a - b : collator.compare;
  for (const other of headers) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((first, second) => {
    const a = first.cells[column], b = second.cells[column];
    return (a === "") - (b === "") || sign * compare(a, b); // blanks last, either way
  });
  show();
}

headers.forEach((header, column) => header.addEventListener("click", () => sortBy(header, column)));
find("input").addEventListener("input", () => { limit = PAGE; show(); });
find("#more").addEventListener("click", () => { limit *= 4; show(); });
show();

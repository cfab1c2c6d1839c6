// Only a page of rows is ever in the document, which keeps a class of thousands quick.
const PAGE = 100;
const find = (selector) => document.querySelector("#students " + selector);
const headers = [...find("thead tr").cells];
// Some letters, such as the ø of Søren, have no accent to strip. The collator knows which plain ones they sort with.
const loosely = new Intl.Collator("en", { sensitivity: "base" });
const LATIN = [..."abcdefghijklmnopqrstuvwxyz", "ae", "oe"];
const plainLetters = {};
const plainLetter = (letter) => plainLetters[letter] ??= LATIN.find((each) => !loosely.compare(each, letter)) ?? letter;
const plain = (text) =>
  text.toUpperCase().toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replace(/[^\0-\x7f]/gu, plainLetter);
const rows = [...find("tbody").rows].map((element) => {
  const cells = [...element.cells].map((cell) => cell.textContent.trim());
  return { element, cells, text: plain([cells[0], cells[1], cells.at(-1)].join(" ")) };
});
const collator = new Intl.Collator(undefined, { numeric: true });
// The view is kept in the history, so that Back from a student's page returns to it.
const view = { search: "", column: null, sign: 1, limit: PAGE, ...history.state };
const remember = () => history.replaceState(view, "");

function show() {
  const words = plain(view.search).split(/\s+/);
  const found = rows.filter((row) => words.every((word) => row.text.includes(word)));
  const shown = found.slice(0, view.limit).map((row) => row.element);
  for (const element of shown) element.hidden = false;
  find("tbody").replaceChildren(...shown);
  find("output").value = "Showing " + shown.length + " of " + found.length;
  find("#more").hidden = shown.length === found.length;
}

function sort() {
  const { column, sign } = view, header = headers[column];
  const compare = header.classList.contains("n") ? (a, b) => parseFloat(a) - parseFloat(b) : collator.compare;
  for (const other of headers) other.ariaSort = null;
  header.ariaSort = sign > 0 ? "ascending" : "descending";
  rows.sort((first, second) => {
    const a = first.cells[column], b = second.cells[column];
    return (a === "") - (b === "") || sign * compare(a, b); // blanks last, either way
  });
}

function change(update) {
  Object.assign(view, update);
  if (update.column != null) sort();
  show();
  remember();
}

headers.forEach((header, column) =>
  header.addEventListener("click", () => change({ column, sign: view.column === column ? -view.sign : 1 })));
find("input").addEventListener("input", (event) => change({ search: event.target.value, limit: PAGE }));
find("#more").addEventListener("click", () => change({ limit: view.limit * 4 }));
addEventListener("hashchange", remember);
find("input").value = view.search;
change(view);

// Tables of any length. Their controls are made once, so that none loses the keyboard's focus.

/**
 * A row that acts on a click or on Enter.
 * @param {(Node | string)[]} title @param {string[]} figures @param {() => void} [action]
 */
function tableRow(title, figures, action) {
  const row = element("tr", "", element("td", "wide", ...title), ...figures.map((text) => element("td", "", text)));
  row.title = row.firstChild?.textContent ?? "";
  if (!action) return row;
  row.tabIndex = 0;
  row.onclick = action;
  row.addEventListener("keydown", (event) => event.key === "Enter" && action());
  return row;
}

/** @param {(Node | string)[]} headings */
function headingRow(headings) {
  return element("tr", "", ...headings.map((heading, i) => element("th", i === 0 ? "wide" : "", heading)));
}

class PagedTable {
  /** The index of the first row on show. */
  first = 0;
  head = element("thead", "");
  body = element("tbody", "");

  #count = 0;
  /** @type {(from: number, to: number) => HTMLElement[]} */
  #rowsOf = () => [];
  #page = Object.assign(document.createElement("input"), { type: "number", min: "1", ariaLabel: "Page" });
  #range = element("span", "quiet");
  #controls = element("span", "controls");

  /** @param {HTMLElement} parent @param {number} size of a page */
  constructor(parent, size) {
    this.size = size;
    this.#page.onchange = () => this.turnTo(((this.#page.valueAsNumber || 1) - 1) * size);
    this.#controls.append(
      button("First", () => this.turnTo(0)),
      button("Previous", () => this.turnTo(this.first - size)),
      this.#page,
      button("Next", () => this.turnTo(this.first + size)),
      button("Last", () => this.turnTo(this.#count)),
    );
    const table = element("table", "", this.head, this.body);
    parent.append(element("div", "pager", this.#range, this.#controls), element("div", "scrolls", table));
  }

  /** @param {number} count @param {(from: number, to: number) => HTMLElement[]} rowsOf */
  fill(count, rowsOf) {
    this.#count = count;
    this.#rowsOf = rowsOf;
    this.#controls.hidden = count <= this.size;
    this.turnTo(0);
  }

  /** Shows the page that a row is on, or the nearest. @param {number} row */
  turnTo(row) {
    const page = Math.floor(Math.max(Math.min(row, this.#count - 1), 0) / this.size);
    this.first = page * this.size;
    const end = Math.min(this.first + this.size, this.#count);
    this.#page.value = String(page + 1);
    const range = `${formatCount(this.first + 1)}–${formatCount(end)} of ${formatCount(this.#count)}`;
    this.#range.textContent = this.#count > this.size ? range : this.#count === 0 ? "None" : "";
    this.body.replaceChildren(...this.#rowsOf(this.first, end));
  }
}

/** Rows of figures. A click on a heading sorts by its column, and a second one reverses the order. */
class SortedTable extends PagedTable {
  /** @type {Int32Array} */
  #rows = new Int32Array();
  /** @type {Column[]} */
  #columns = [];
  #sorted = NONE;
  #direction = 1;

  /**
   * @param {HTMLElement} parent @param {number} size
   * @param {(row: number, figures: string[]) => HTMLElement} rowOf
   */
  constructor(parent, size, rowOf) {
    super(parent, size);
    this.rowOf = rowOf;
  }

  /** @param {string} subject @param {Column[]} columns */
  setColumns(subject, columns) {
    this.#columns = columns;
    const headings = columns.map((column, i) =>
      button(column.name, () => this.sortBy(column, i === this.#sorted ? -this.#direction : 1)),
    );
    this.head.replaceChildren(headingRow([subject, ...headings]));
    if (this.#sorted === NONE) this.#sorted = columns.findIndex((column) => column.name === PHASES[Phase.RUNNING].name);
  }

  /** @param {Column} column @param {number} direction 1 for the greatest first, or -1 */
  sortBy(column, direction) {
    [this.#sorted, this.#direction] = [this.#columns.indexOf(column), direction];
    this.setRows(this.#rows);
  }

  /** @param {Int32Array} rows */
  setRows(rows) {
    this.#rows = rows;
    for (const [i, heading] of [...this.head.querySelectorAll("th")].slice(1).entries()) {
      heading.ariaSort = i !== this.#sorted ? "none" : this.#direction > 0 ? "descending" : "ascending";
    }
    const [{ values }, direction] = [this.#columns[this.#sorted], this.#direction];
    const figures = (/** @type {number} */ row) =>
      this.#columns.map(({ values, isCount }) => (isCount ? formatCount : formatDuration)(values[row]));
    this.fill(rows.length, (from, to) =>
      greatest(rows, to, (row) => direction * values[row])
        .slice(from)
        .map((row) => this.rowOf(row, figures(row))),
    );
  }
}

// @ts-check
// How a file's pages are divided: where it is cut, and which pages are set aside.

export class Division {
  /** The pages before which it is cut. @type {Set<number>} */
  cuts = new Set();
  /** @type {Set<number>} */
  aside = new Set();

  /** @param {number} pageCount */
  constructor(pageCount) {
    this.pages = Array.from({ length: pageCount }, (_, at) => at + 1);
  }

  /**
   * Takes the API's ranges, such as `1-2, 3+5, (4)`. False if cuts cannot give them, as for `1+3, 2`.
   * @param {string | null} ranges
   */
  read(ranges) {
    const groups = (ranges ?? "").split(", ").filter(Boolean);
    const documents = groups.filter((group) => !group.startsWith("(")).map(pagesIn);
    this.aside = new Set(groups.filter((group) => group.startsWith("(")).flatMap(pagesIn));
    this.cuts = new Set(documents.slice(1).map(([first]) => first));
    return !documents.length || JSON.stringify(documents) === JSON.stringify(this.documents);
  }

  /** Each one's pages. */
  get documents() {
    /** @type {number[][]} */
    const documents = [[]];
    for (const page of this.pages) {
      if (this.cuts.has(page)) documents.push([]);
      if (!this.aside.has(page)) documents.at(-1)?.push(page);
    }
    return documents.filter((pages) => pages.length);
  }

  get ranges() {
    const aside = this.aside.size ? [`(${spelled(this.pages.filter((page) => this.aside.has(page)))})`] : [];
    return [...this.documents.map(spelled), ...aside].join(",");
  }
}

/** @param {string} group */
const pagesIn = (group) =>
  [...group.matchAll(/(\d+)(?:-(\d+))?/g)].flatMap(([, first, last = first]) =>
    Array.from({ length: Number(last) - Number(first) + 1 }, (_, at) => Number(first) + at),
  );

/** @param {number[]} pages in their order */
const spelled = (pages) =>
  [...Map.groupBy(pages, (page, at) => page - at).values()]
    .map((run) => (run.length > 1 ? `${run[0]}-${run.at(-1)}` : run[0]))
    .join("+");

// Reading a number as a person typed it, without arithmetic.

const FORMS = [
  /^(\d*)(?:[.,](\d+))?$/,
  /^([1-9]\d{0,2}(?:,\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  /^([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?$/,
  /^([1-9]\d{0,2}(?:[ '’]\d{3})+)(?:[.,](\d+))?$/,
];

/** The same digits as a JSON number: "1.234,50" gives "1234.50". Throws what to tell the person. */
export function digitsOf(typed) {
  const text = typed.trim();
  const [, minus, figure] = text.normalize("NFKC").match(/^(?:([-−–])|\+)? ?(.*)$/s);
  const sign = minus ? "-" : "";
  const [, before, after] = figure.match(/^([1-9]\d{0,2})[.,](\d{3})$/) ?? [];
  if (before) {
    const [whole, decimal] = [`${sign}${before}${after}`, `${sign}${before}.${after}`];
    throw new Error(
      `${text} could be thousands or a decimal. Type ${whole} for the one, ${decimal}0 for the other.`,
    );
  }
  const [, whole, fraction] = (figure && FORMS.map((form) => figure.match(form)).find(Boolean)) || [];
  if (whole === undefined) throw new Error("Type a number such as 1234.56, with no currency sign.");
  const units = whole.replace(/\D/g, "").replace(/^0+/, "") || "0";
  return `${sign}${units}${fraction ? `.${fraction}` : ""}`;
}

/** Where there can be no fraction, 1.000 and 1,000 are both a thousand. */
export function wholeNumber(typed) {
  const text = typed.normalize("NFKC").trim();
  if (!/^(\d{1,15}|\d{1,3}([., '’]\d{3}){1,4})$/.test(text)) throw new Error("Type a whole number.");
  return Number(text.replace(/\D/g, ""));
}

// @ts-check
// A draft's fields: the doubtful ones first, each with its reason and its runners-up, and the rest at hand.

import { fill, h, newId } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { own, pathTo } from "../lib/json.js";
import { resolve } from "../lib/schema.js";
import { same } from "../lib/typing.js";
import { wordingOf } from "../lib/values.js";
import { button } from "../parts/basics.js";
import { markFault } from "../parts/forms.js";
import { controls } from "./controls.js";

/** @typedef {import("./doubts.js").Doubt} Doubt */

const CONTROLS = "input, select, textarea";
// A schema with more fields than this has those that are empty folded away.
const FEW_FIELDS = 12;

/**
 * `show` is told which place on the page a choice stands at.
 * @param {import("./draft.js").Draft} draft @param {Doubt[]} doubts @param {{ name: unknown, node: HTMLElement }[]} offers @param {(place: Place) => void} show
 */
export function editor({ record, work }, doubts, offers, show) {
  const [root, wording] = [record.json_schema ?? {}, wordingOf(record)];
  const schema = resolve(root, root);
  const { part, leaves } = controls(root, work, wording);
  const partFor = (/** @type {string} */ name) => part(own(schema.properties, name), [name]);
  const blocks = new Map(doubts.map((doubt) => [doubt, doubtBlock(doubt)]));
  const all = wording.inOrder(Object.keys({ ...schema.properties, ...work }));
  const wanted = all.length > FEW_FIELDS ? [...schema.required, ...Object.values(record.roles)] : all;
  const others = all.filter((name) => !doubts.some((doubt) => doubt.name === name));
  const { given = [], absent = [] } = Object.groupBy(others, (name) =>
    own(work, name) != null || wanted.includes(name) ? "given" : "absent",
  );
  // Lists come last, so that the Tab key reaches the totals before their rows.
  const inOrder = (/** @type {string[]} */ names) =>
    h(
      "div.columns",
      names
        .map(partFor)
        .sort((one, other) => Number(!one.matches(".field")) - Number(!other.matches(".field"))),
    );
  /** @type {HTMLElement} */
  const node = h(
    "div.stack",
    [...blocks.values()],
    offers.map(({ name, node }) => !doubts.some((doubt) => doubt.name === name) && node),
    inOrder(given),
    absent.length > 0 && h("details", h("summary", "More fields"), inOrder(absent)),
  );

  /** @param {Doubt} doubt @returns {HTMLElement} */
  function doubtBlock(doubt) {
    const [inner, chips, id] = [partFor(doubt.name), h("div.row"), newId()];
    const leaf = leaves.get(pathTo("$", doubt.name));
    const offered = offers.filter(({ name }) => name === doubt.name).map(({ node }) => node);
    const block = h(
      "div.doubt",
      offered,
      inner,
      h("p.reason", { id }, icon("alert"), icon("check"), doubt.reasons.join(" ")),
      chips,
    );
    const choices = leaf ? doubt.choices : [];
    const chosen = () => choices.findIndex((choice) => same(choice.value, own(work, doubt.name)));
    /** @param {Place} choice */
    function choose(choice) {
      leaf?.control.focus();
      leaf?.put(choice.value);
      show(choice);
    }
    /** @param {Place} choice */
    const chip = (choice) => {
      return button(wording.text(choice.value, [doubt.name], work), () => choose(choice), {
        look: "chip",
        tabindex: -1,
        title: choice.quote && `Printed as “${choice.quote}”`,
      });
    };
    const buttons = choices.map(chip);
    const showState = () => {
      block.classList.toggle("settled", doubt.settled);
      buttons.forEach((each, at) => (each.ariaPressed = String(at === chosen())));
    };
    block.addEventListener("input", () => {
      doubt.settled = true;
      showState();
    });
    leaf?.control.setAttribute("aria-describedby", `${leaf.control.getAttribute("aria-describedby")} ${id}`);
    leaf?.control.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step || !choices.length || leaf.control.tagName !== "INPUT") return;
      event.preventDefault();
      choose(
        /** @type {Place} */ (choices.at((Math.max(chosen(), Math.min(0, -step)) + step) % choices.length)),
      );
    });
    const confirm = () => block.dispatchEvent(new Event("input", { bubbles: true }));
    inner.toggleAttribute("open", !offered.length);
    const verdict = own(work, doubt.name) == null ? "Leave it empty" : "These are right";
    fill(chips, leaf ? buttons : button(verdict, confirm, { look: "chip" }));
    showState();
    return block;
  }

  /** Enter vouches for the field that it is pressed in. False if no other is in doubt. @param {Element | null} from */
  function advance(from) {
    const line = from?.closest(".rows");
    if (line) {
      const cells = [...line.querySelectorAll(CONTROLS)];
      return focus(cells[cells.indexOf(/** @type {Element} */ (from)) + 1] ?? line.nextElementSibling);
    }
    from?.dispatchEvent(new Event("change"));
    if (from?.ariaInvalid) return true;
    from?.closest(".doubt")?.dispatchEvent(new Event("input", { bubbles: true }));
    const next = doubts.find((doubt) => !doubt.settled);
    return Boolean(next) && focus(next && blocks.get(next)?.querySelector(`${CONTROLS}, button`));
  }

  /** Gives the faults that no control stands for. @param {Fault[]} faults */
  function showFaults(faults) {
    const controlAt = (/** @type {string} */ path) => leaves.get(path)?.control;
    const placed = faults.filter(({ path }) => controlAt(path)?.isConnected);
    for (const { path, message } of placed) markFault(controlAt(path), message);
    focus(placed[0] && controlAt(placed[0].path));
    return faults.filter((fault) => !placed.includes(fault));
  }

  /** @param {EventTarget | null} control */
  const leafOf = (control) => [...leaves.values()].find((leaf) => leaf.control === control);

  return { node, advance, showFaults, leafOf };
}

/** @param {Element | null | undefined} control */
function focus(control) {
  for (let fold = control?.closest("details"); fold; fold = fold.parentElement?.closest("details"))
    fold.open = true;
  if (control instanceof HTMLElement) control.focus();
  if (control instanceof HTMLInputElement) control.select();
  return true;
}

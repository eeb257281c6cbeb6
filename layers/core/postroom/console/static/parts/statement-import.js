// @ts-check
// Sending statements to be imported, one after another, and telling what came of each.

import { base64Of } from "../lib/bytes.js";
import { fill, h } from "../lib/dom.js";
import { say } from "../lib/feedback.js";
import { sentence } from "../lib/messages.js";
import { forPeople } from "../lib/messages.js";
import { ask, statusOf } from "../lib/routes.js";
import { changed } from "../lib/watch.js";
import { count, size } from "../lib/words.js";
import { badge, button, card, item, notice } from "./basics.js";
import { field, formDialog, input } from "./forms.js";

/** @typedef {NonNullable<Asked<"POST /statements">["body"]>} Sent */
/** @typedef {Answered<"POST /statements">} Imported */

const [PART_BYTES, MOST_BYTES] = [1_400_000, 100_000_000];

/** @param {Partial<Api<"Statement"> | Imported>} counts */
export function countsText({ entries = 0, matched = 0, unmatched = 0, known = 0, waiting = 0, pending = 0 }) {
  const kinds = Object.entries({
    matched,
    "to decide": waiting,
    "with no invoice": unmatched - waiting - pending,
    "not booked yet": pending,
    "imported before": known,
  });
  const some = kinds.filter(([, many]) => many).map(([text, many]) => `${many.toLocaleString("en")} ${text}`);
  const all = `${entries.toLocaleString("en")} ${entries === 1 ? "entry" : "entries"}`;
  return some.length ? `${all}: ${some.join(", ")}` : all;
}

/** `take` may be called while earlier files are under way. They go on when the screen is left. @param {AbortSignal} signal */
export function statementImport(signal) {
  const [list, restore] = [h("ul.list", { "aria-live": "polite" }), h("div.live")];
  const outcomes = h("div", { hidden: true }, card("Just imported", null, list));
  let queue = Promise.resolve();

  /** @param {File[]} files */
  function take(files) {
    // A bank names its files by date.
    for (const file of files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))) {
      const row = list.appendChild(item(file.name, size(file.size), badge("Importing", "busy", "spinner")));
      outcomes.hidden = false;
      queue = queue.then(async () => row.replaceWith(await importOne(file)));
    }
    queue = queue.then(() => void changed());
  }

  /** @param {File} file */
  async function importOne(file) {
    try {
      const body = await bodyFor(file);
      const done = await ask("POST /statements", { body });
      showRestore(body, done);
      if (signal.aborted)
        say(`${file.name}: ${done.id ? countsText(done) : done.warnings[0]}`, done.id ? "good" : "bad");
      return outcomeRow(file.name, done);
    } catch (error) {
      const isOpen = statusOf(error) === 0 || statusOf(error) >= 500;
      const again = isOpen ? " Import it again: what is in already does not count twice." : "";
      const cause = forPeople(Object(error).message) + again;
      if (signal.aborted) say(`${file.name}: ${cause}`, "bad");
      return item(
        file.name,
        h("p.reason", cause),
        badge(isOpen ? "Not finished" : "Not imported", "bad", "close"),
      );
    }
  }

  /** Importing the same again changes nothing, and has the statements compared anew. @param {Sent} body @param {Imported} done */
  function showRestore(body, done) {
    const again = async (resume = false) => {
      const now = await ask("POST /statements", { body: { ...body, resume } });
      showRestore(body, now);
      return now.restore;
    };
    if (!done.restore || done.restore.resumed) return fill(restore);
    const { still_open } = done.restore;
    if (still_open)
      return fill(
        restore,
        notice(
          "warn",
          "Payments stay stopped",
          sentence(still_open),
          button("Check again", () => again()),
        ),
      );
    const resume = button("Resume payments", () => askToResume(() => again(true)), { look: "primary" });
    return fill(
      restore,
      notice("busy", "The statements account for the time since the backup", null, resume),
    );
  }

  return { node: [restore, outcomes], take };
}

/** @param {File} file @returns {Promise<Sent>} */
async function bodyFor(file) {
  const name = [...file.name].slice(0, 200).join("");
  if (!file.size) throw new Error("the file is empty");
  if (file.size > MOST_BYTES) throw new Error(`it is over ${size(MOST_BYTES)}. Export a shorter period`);
  if (file.size <= PART_BYTES) return { name, content: await base64Of(file) };
  const parts = [];
  for (let start = 0; start < file.size; start += PART_BYTES) {
    const content = await base64Of(file.slice(start, start + PART_BYTES));
    parts.push((await ask("POST /statements/parts", { body: { content } })).id);
  }
  return { name, parts };
}

/** @param {string} name @param {Imported} done */
const outcomeRow = (name, done) =>
  item(
    name,
    [
      done.id && countsText(done),
      done.earlier_matched > 0 && `. Also matched: ${count(done.earlier_matched, "earlier line")}`,
      done.warnings.map((warning) => h("p.reason", forPeople(warning))),
    ],
    done.id ? badge("Imported", "good", "check") : badge("Not imported", "warn", "alert"),
  );

/** @param {() => Promise<Imported["restore"]>} resume */
function askToResume(resume) {
  const content = [
    h("p", "No statement shows a file that the bank has yet to carry out. Its invoices would be paid again."),
    field(
      "No payment file made since the backup waits at the bank",
      input({ type: "checkbox", required: true }),
    ),
  ];
  formDialog("Resume payments?", content, "Resume payments", async () => {
    const restore = await resume();
    if (restore?.still_open) throw new Error(restore.still_open);
    return "Payments can be made again";
  });
}

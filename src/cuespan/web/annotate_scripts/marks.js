// What moments and spans share: half-open ranges that never overlap.

import { Refusal } from "./api.js";
import { button, byId } from "./dom.js";

export const overlap = (one, other) => one.start < other.end && other.start < one.end;

/** `view` has selection(), select(mark), describe(mark), the `keys` that mark, and a name for `nothing`. */
export function marking(session, view) {
  const all = () => session.state().answer.marks ?? [];
  const apartFrom = (range) => all().filter((mark) => !overlap(mark, range));
  // "Nothing here" is an answer of its own, which removing the last mark must not give.
  const store = (marks, news) => session.save({ marks }, session.state().finished && marks.length > 0, news);

  function add(mark, hint = "") {
    const kept = apartFrom(mark);
    const replaced = all().length - kept.length;
    const instead = replaced ? `, in place of ${replaced > 1 ? `${replaced} marks` : "the mark there"}` : "";
    return store([...kept, mark], `${view.describe(mark)}${instead}${hint}`);
  }

  function remove() {
    const kept = apartFrom(view.selection());
    if (kept.length === all().length) throw new Refusal("There is no mark here. N goes to the next one.");
    return store(kept, all().length - kept.length > 1 ? "marks removed" : "mark removed");
  }

  function visitNext() {
    if (!all().length) throw new Refusal("Nothing is marked yet.");
    view.select(all().find((mark) => mark.start > view.selection().start) ?? all()[0]);
  }

  async function finish() {
    if (!all().length && !session.state().finished) {
      throw new Refusal(`Nothing is marked. Mark with ${view.keys}, press 0 for “${view.nothing}”, or skip with →.`);
    }
    await session.save({ marks: all() }, true, "finished");
    await session.goOn();
  }

  function markNothing() {
    if (all().length) throw new Refusal("Remove your marks first: N goes to one, and X removes it.");
    return session.save({}, true, view.nothing);
  }

  return {
    all,
    add,
    store,
    list() {
      const chips = all().map((mark) => button(mark.label ?? "", () => view.select(mark), view.describe(mark)));
      byId("marks").replaceChildren(...(chips.length ? chips : ["No marks"]));
    },
    commands: () => [
      { keys: ["X", "Delete", "Backspace"], label: "Remove", run: remove },
      { keys: ["0"], label: view.nothing, pressed: session.state().finished && !all().length, run: markNothing },
      { keys: ["N"], run: visitNext, help: [[["N"], "Go to your next mark"]] },
      { keys: ["Enter"], label: "Finish", style: "main", run: finish },
    ],
  };
}

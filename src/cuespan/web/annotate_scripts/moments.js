// Moments of change: ranges of posts.

import { Refusal } from "./api.js";
import { clamp, isInView, reveal } from "./dom.js";
import { marking } from "./marks.js";
import { postList } from "./posts.js";

const NAMES = { IS: "Switch", IE: "Escalation" };

function describe({ label, start, end, peak }) {
  const posts = end - start > 1 ? `posts ${start + 1} to ${end}` : `post ${end}`;
  return `${NAMES[label]}, ${posts}${label === "IE" ? `, peak ${peak + 1}` : ""}`;
}

export function momentsView({ posts }, session) {
  const node = postList(posts);
  const rows = [...node.children];
  let anchor = 0;
  let cursor = 0;
  const selection = () => ({ start: Math.min(anchor, cursor), end: Math.max(anchor, cursor) + 1 });
  const select = (mark) => moveTo(mark.start);
  const marks = marking(session, { selection, select, describe, nothing: "No change", keys: "S or E" });

  function draw() {
    const { start, end } = selection();
    const markAt = [];
    for (const mark of marks.all()) {
      for (let index = mark.start; index < mark.end; index++) markAt[index] = mark;
    }
    rows.forEach((row, index) => {
      const mark = markAt[index];
      const isKey = mark && index === (mark.peak ?? mark.start);
      const classes = ["post", mark?.label, start <= index && index < end && "selected", index === cursor && "cursor"];
      const className = classes.filter(Boolean).join(" ");
      const role = isKey ? { IS: ": first post", IE: ": peak" }[mark.label] : "";
      const text = mark ? NAMES[mark.label] + role : "";
      const badge = row.firstChild.lastChild;
      if (row.className === className && badge.textContent === text) return;
      row.className = className;
      row.ariaCurrent = index === cursor;
      Object.assign(badge, { className: isKey ? "badge key" : "badge", textContent: text });
    });
  }

  function moveTo(index, extend) {
    cursor = clamp(index, 0, posts.length - 1);
    if (!extend) anchor = cursor;
    draw();
    reveal(rows[cursor]);
  }

  /** After scrolling away, go on from what is being read. */
  function step(by, extend) {
    moveTo(extend || isInView(rows[cursor]) ? cursor + by : rows.findIndex(isInView), extend);
  }

  async function add(details, hint) {
    await marks.add({ ...selection(), ...details }, hint);
    moveTo(cursor);
  }

  function movePeak() {
    const here = marks.all().find(({ label, start, end }) => label === "IE" && start <= cursor && cursor < end);
    if (!here) throw new Refusal("A peak lies inside an Escalation. Select its posts and press E first.");
    const moved = { ...here, peak: cursor };
    return marks.store(marks.all().map((mark) => (mark === here ? moved : mark)), describe(moved));
  }

  rows.forEach((row, index) => {
    row.onmousedown = (event) => event.shiftKey && event.preventDefault(); // or it selects text
    row.onclick = (event) => {
      cursor = index;
      if (!event.shiftKey) anchor = index;
      draw();
    };
  });

  const help = [
    [["ArrowUp", "ArrowDown"], "Move (or K, J, a click)"],
    [["Shift", "ArrowUp", "ArrowDown"], "Select several posts"],
    [["Space"], "Scroll through a long post"],
  ];
  return {
    node,
    draw() {
      draw();
      marks.list();
    },
    commands: () => [
      { keys: ["ArrowDown", "J"], repeats: true, run: (extend) => step(1, extend), help },
      { keys: ["ArrowUp", "K"], repeats: true, run: (extend) => step(-1, extend) },
      { keys: ["Home"], run: (extend) => moveTo(0, extend) },
      { keys: ["End"], run: (extend) => moveTo(posts.length, extend) },
      { keys: ["Escape"], run: () => moveTo(cursor) },
      { keys: ["S"], label: "Switch", style: "IS", run: () => add({ label: "IS" }) },
      { keys: ["E"], label: "Escalation", style: "IE", run: () => add({ label: "IE", peak: cursor }, ". P moves the peak") },
      { keys: ["P"], label: "Peak", style: "IE", run: movePeak },
      ...marks.commands(),
    ],
  };
}

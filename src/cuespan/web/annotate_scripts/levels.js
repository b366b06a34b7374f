// Quality and risk: one level for all that is on the screen.

import { Refusal } from "./api.js";
import { byId } from "./dom.js";
import { postList } from "./posts.js";

const SCROLL_STEP = 90;

const levelView = (names) => (content, session) => {
  const scroll = (steps) => () => byId("reader").scrollBy(0, steps * SCROLL_STEP);
  const choices = () => Object.entries(names).map(([level, label], index) => ({
    keys: [String(index + 1)],
    label,
    pressed: session.state().answer.level === level,
    run: () => session.save({ level }, true, label),
  }));

  function goOn() {
    if (session.state().finished) return session.goOn();
    throw new Refusal("Choose a level first, or skip this one with →.");
  }

  return {
    node: postList(content.posts),
    draw() {},
    commands: () => [
      ...choices(),
      { keys: ["ArrowDown", "J"], repeats: true, run: scroll(1), help: [[["ArrowUp", "ArrowDown"], "Scroll (or K, J, Space)"]] },
      { keys: ["ArrowUp", "K"], repeats: true, run: scroll(-1) },
      { keys: ["Enter"], label: "Go on", style: "main", run: goOn },
    ],
  };
};

export const qualityView = levelView({ good: "Good", medium: "Medium", bad: "Bad" });
export const riskView = levelView({ no: "No risk", low: "Low", moderate: "Moderate", severe: "Severe" });

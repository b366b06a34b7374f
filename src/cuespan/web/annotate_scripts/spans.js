// Task descriptions: select by the sentence, trim by the word, and mark.

import { clamp, isInView, reveal } from "./dom.js";
import { marking, overlap } from "./marks.js";
import { PaperText } from "./paper.js";

const QUOTED_LENGTH = 24;

export function spansView(content, session) {
  const paper = new PaperText(content);
  const { sentences, tokens } = paper;
  let selected = sentences[0];
  let anchor = 0;
  let cursor = 0;
  const marks = marking(session, { selection: () => selected, select, describe, nothing: "No description", keys: "M" });
  const highlighted = () => [...paper.node.querySelectorAll(".selected")];
  const draw = () => paper.highlight(marks.all(), selected);

  function describe({ start, end }) {
    if (end - start <= 2 * QUOTED_LENGTH) return `“${paper.slice(start, end)}”`;
    const head = paper.slice(start, start + QUOTED_LENGTH).replace(/ \S*$/, "");
    const tail = paper.slice(end - QUOTED_LENGTH, end).replace(/^\S* /, "");
    return `“${head} … ${tail}”`;
  }

  function show(range, atEnd) {
    selected = { start: range.start, end: range.end };
    draw();
    reveal(highlighted().at(atEnd ? -1 : 0));
  }

  function select(range, atEnd) {
    anchor = sentences.findIndex((sentence) => overlap(sentence, range));
    cursor = sentences.findLastIndex((sentence) => overlap(sentence, range));
    show(range, atEnd);
  }

  function moveTo(index, extend) {
    const kept = sentences[anchor];
    cursor = clamp(index, 0, sentences.length - 1);
    if (!extend) anchor = cursor;
    // Going on to more sentences keeps a start that was trimmed.
    const isTrimmed = extend && cursor >= anchor && kept.start < selected.start && selected.start < kept.end;
    const start = isTrimmed ? selected.start : sentences[Math.min(anchor, cursor)].start;
    show({ start, end: sentences[Math.max(anchor, cursor)].end }, cursor > anchor);
  }

  /** After scrolling away, go on from what is being read. */
  function step(by, extend) {
    if (extend || highlighted().some(isInView)) return moveTo(cursor + by, extend);
    const start = paper.blocks.find(({ node }) => isInView(node))?.start;
    const first = sentences.findIndex((sentence) => sentence.start >= start);
    moveTo(first < 0 ? sentences.length : first);
  }

  function nextSection(by) {
    const firsts = content.sections.map(([, , start]) => sentences.findIndex((sentence) => sentence.start >= start));
    if (by > 0) moveTo(firsts.find((at) => at > cursor) ?? cursor);
    else moveTo(firsts.findLast((at) => 0 <= at && at < cursor) ?? 0);
  }

  function trim(startStep, endStep) {
    const first = tokens.findIndex((token) => overlap(token, selected));
    const last = tokens.findLastIndex((token) => overlap(token, selected));
    const { start } = tokens[clamp(first + startStep, 0, last)];
    const { end } = tokens[clamp(last + endStep, first, tokens.length - 1)];
    select({ start, end }, endStep !== 0);
  }

  /** What the mouse or the browser's search selected, widened to whole words. A click takes a sentence. */
  function adoptBrowserSelection(takesClicks) {
    const chosen = getSelection();
    if (!chosen.rangeCount || (chosen.isCollapsed && !takesClicks)) return;
    const range = paper.offsetsOf(chosen.getRangeAt(0));
    if (!range) return;
    const parts = chosen.isCollapsed
      ? sentences.filter(({ start, end }) => start <= range.start && range.start <= end)
      : tokens.filter((token) => overlap(token, range));
    if (!parts.length) return;
    chosen.removeAllRanges();
    select({ start: parts[0].start, end: parts.at(-1).end });
  }

  paper.node.onmouseup = () => setTimeout(adoptBrowserSelection, 0, true);

  const help = [
    [["ArrowUp", "ArrowDown"], "Sentence (or K, J, a click)"],
    [["Shift", "ArrowUp", "ArrowDown"], "Several sentences (or drag)"],
    [["PageUp", "PageDown"], "Section"],
    [["A", "S"], "Move the start by a word"],
    [["D", "F"], "Move the end by a word"],
  ];
  const commands = () => [
    { keys: ["ArrowDown", "J"], repeats: true, run: (extend) => step(1, extend), help },
    { keys: ["ArrowUp", "K"], repeats: true, run: (extend) => step(-1, extend) },
    { keys: ["PageDown"], repeats: true, run: () => nextSection(1) },
    { keys: ["PageUp"], repeats: true, run: () => nextSection(-1) },
    { keys: ["Home"], run: () => moveTo(0) },
    { keys: ["End"], run: () => moveTo(sentences.length) },
    { keys: ["Escape"], run: () => moveTo(cursor) },
    { keys: ["A"], repeats: true, run: () => trim(-1, 0) },
    { keys: ["S"], repeats: true, run: () => trim(1, 0) },
    { keys: ["D"], repeats: true, run: () => trim(0, -1) },
    { keys: ["F"], repeats: true, run: () => trim(0, 1) },
    { keys: ["M"], label: "Mark", run: () => marks.add(selected) },
    ...marks.commands(),
  ];
  return {
    node: paper.node,
    commands,
    beforeCommand: () => adoptBrowserSelection(false),
    draw() {
      draw();
      marks.list();
    },
  };
}

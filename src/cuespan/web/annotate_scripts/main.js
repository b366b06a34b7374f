// The frame of every job. It shows an answer only as the server has confirmed it.

import { Refusal, call } from "./api.js";
import { byId } from "./dom.js";
import { buttonsOf, helpOf, keyOf } from "./keys.js";
import { qualityView, riskView } from "./levels.js";
import { momentsView } from "./moments.js";
import { spansView } from "./spans.js";

const JOBS = {
  quality: { title: "Timeline quality", unit: "Timeline", view: qualityView },
  moments: { title: "Moments of change", unit: "Timeline", view: momentsView },
  risk: { title: "Suicide risk level", unit: "Pass", view: riskView },
  spans: { title: "Task descriptions", unit: "Paper", view: spansView },
};

let job, name, progress, state, view;
// A failed request stays on show until another succeeds, so that no key press can hide it.
let trouble = "";
let queue = Promise.resolve();
let waiting = 0;
// Counts new screens and refusals. A key pressed before one was not meant for what follows it.
let scene = 0;

const isCovered = () => !document.body.classList.contains("working");
const session = { state: () => state, save, goOn };

const GATE = [{ keys: ["Enter"], label: "Show the text", style: "main", run: uncover }];
const MOVES = [
  { keys: ["ArrowLeft"], label: "Back", anyScene: true, run: () => open(state.number - 1) },
  { keys: ["ArrowRight"], label: "Next", anyScene: true, run: () => open(state.number + 1) },
  { keys: ["G"], run: askForNumber, help: [[["G"], "Go to an item by its number"]] },
  { keys: ["U"], label: "Undo", anyScene: true, run: undo },
  { keys: ["H"], label: "Hide", atOnce: true, run: cover },
];

function commandFor(key) {
  const commands = !job ? [] : isCovered() ? GATE : [...view.commands(), ...MOVES];
  return commands.find(({ keys }) => keys.includes(key));
}

function press(key, extend = false) {
  const command = commandFor(key);
  if (command?.atOnce) return command.run();
  const pressedIn = scene;
  enqueue(() => {
    const current = commandFor(key);
    if (!current || (scene !== pressedIn && !current.anyScene)) return;
    say(trouble, true);
    view?.beforeCommand?.();
    return current.run(extend);
  });
}

function enqueue(task) {
  waiting++;
  document.body.setAttribute("aria-busy", true);
  queue = queue.then(task).catch(recover).finally(() => document.body.setAttribute("aria-busy", --waiting > 0));
}

async function recover(error) {
  scene++;
  if (error.status === 409) await open(state.number).catch(() => {});
  if (error.status === 401) shutOut();
  if (error.status === 0 || error.status >= 500) trouble = error.message;
  if (!(error instanceof Refusal)) reportError(error);
  say(error instanceof Refusal ? error.message : "The page met a fault. Reload it; saved work is safe.", true);
}

function say(text, isFault = false) {
  Object.assign(byId("message"), { textContent: text, className: isFault ? "fault" : "" });
  byId("gate-message").textContent = isFault ? text : "";
}

async function open(number) {
  if (number < 1 || number > progress.total) {
    throw new Refusal(`This is the ${number < 1 ? "first" : "last"} one.`);
  }
  const screen = await call(`items/${number}`);
  scene++;
  view = job.view(screen.content, session);
  const part = screen.parts > 1 ? `${screen.part} of ${screen.parts} for ` : "";
  byId("place").textContent = `${job.unit} ${number}`;
  byId("item-key").textContent = byId("item-key").title = part + screen.key;
  byId("reader").replaceChildren(view.node);
  byId("reader").scrollTop = 0;
  draw(screen.state);
  byId("keys").replaceChildren(...helpOf([...view.commands(), ...MOVES]));
  focusText();
}

function draw(confirmed) {
  if (trouble) say((trouble = ""));
  state = confirmed;
  progress = state.progress;
  view.draw();
  const hadFocus = byId("actions").contains(document.activeElement);
  byId("actions").replaceChildren(...buttonsOf(view.commands(), press));
  if (hadFocus) focusText();
  byId("state").textContent = state.finished ? "✓ finished" : "not finished";
  byId("state").className = state.finished ? "finished" : "";
  Object.assign(byId("bar"), { max: progress.total, value: progress.done });
  byId("count").textContent = `${progress.done} of ${progress.total} finished`;
}

function focusText() {
  byId("reader").focus({ preventScroll: true, focusVisible: false });
}

async function save(answer, finished, news) {
  say("Saving…");
  draw(await call("save", { number: state.number, version: state.version, answer, finished }));
  say(`Saved: ${news}.`);
}

async function goOn() {
  const { number } = state;
  if (progress.next === null) return cover();
  // What was skipped may have been too painful, so it never comes back unannounced.
  if (progress.next < number) cover("Next is one that you skipped.");
  await open(progress.next);
  say(`${job.unit} ${number} is saved.`);
}

async function undo() {
  if (progress.undo === null) throw new Refusal("There is nothing to undo.");
  const restored = await call("undo", { action: progress.undo });
  if (restored.number === state.number) draw(restored);
  else await open(restored.number);
  say(`Undone: your last action, in ${job.unit.toLowerCase()} ${restored.number}.`);
}

function askForNumber() {
  const typed = prompt(`Go to which ${job.unit.toLowerCase()}? 1 to ${progress.total}`)?.trim();
  if (!typed) return;
  if (/^\d+$/.test(typed) && typed >= 1 && typed <= progress.total) return open(Number(typed));
  throw new Refusal(`Give a number from 1 to ${progress.total}.`);
}

function cover(note = "") {
  scene++;
  document.body.classList.remove("working");
  const { done, total } = progress;
  byId("greeting").textContent = done === total
    ? `Thank you, ${name}. All is finished (${done} of ${total}). You can close this page, or look through your answers.`
    : `Hello, ${name}. You have finished ${done} of ${total}. ${note}`;
}

async function uncover() {
  if (!view) await open(progress.next ?? 1);
  scene++;
  document.body.classList.add("working");
  focusText();
}

function shutOut() {
  job = view = undefined;
  document.body.classList.remove("working");
  byId("reader").replaceChildren();
  for (const id of ["greeting", "warning", "start"]) byId(id).hidden = true;
}

async function welcome() {
  const given = await call("welcome");
  ({ name, progress } = given);
  job = JOBS[given.job];
  document.title = document.querySelector("h1").textContent = job.title;
  for (const part of document.querySelectorAll("[data-jobs]")) {
    part.hidden = !part.dataset.jobs.split(" ").includes(given.job);
  }
  byId("annotator").textContent = name;
  byId("own-text").textContent = given.guidelines;
  byId("own").hidden = !given.guidelines;
  byId("guidelines").open = !given.guidelines;
  byId("moves").replaceChildren(...buttonsOf(MOVES, press));
  byId("start-button").replaceChildren(...buttonsOf(GATE, press));
  byId("start").hidden = false;
  cover();
}

addEventListener("keydown", (event) => {
  const key = keyOf(event);
  const command = commandFor(key);
  if (!command || (key === "Enter" && event.target.matches("button, summary"))) return;
  event.preventDefault();
  if (!event.repeat || command.repeats) press(key, event.shiftKey);
});
for (const summary of document.querySelectorAll("summary")) {
  summary.onmousedown = (event) => event.preventDefault(); // or it takes Enter and Space
}
// Another annotator's link differs only in its fragment, which loads no page by itself.
addEventListener("hashchange", () => location.reload());
enqueue(welcome);

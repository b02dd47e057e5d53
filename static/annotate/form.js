// An item's questions. A widget is a function of (question, advance, {item, lease}) that gives:
//   element          what to show
//   value()          its columns as entered so far, or nothing
//   fill(answer)     show an answer; {} clears
//   press(key)       optional: act on a key, and say whether it did
//   problem()        optional: {message, at, missing} if what is entered cannot be sent
//   entry            optional: the element that takes the focus

import { byId, el } from "./dom.js";
import { named } from "./item.js";

const UNANSWERED = "This needs an answer.";
let fields = [];
let current;

function markCurrent(field) {
  current = field;
  for (const { box } of fields) box.classList.toggle("current", box === field.box);
}

export function focus(field = current, at = field?.entry ?? field?.box) {
  if (!field) return;
  markCurrent(field);
  at.focus({ preventScroll: true });
  field.box.scrollIntoView({ block: "nearest" });
}

/** The questions that apply. One with `only_if`, a name and a value, is hidden without that answer. */
function asked() {
  const answer = {};
  return fields.filter(({ question: { only_if }, box, value }) => {
    box.hidden = Boolean(only_if) && answer[only_if[0]] !== only_if[1];
    return !box.hidden && Object.assign(answer, value());
  });
}

function move(step) {
  const open = asked();
  focus(open[open.indexOf(current) + step]);
}

function changed(field) {
  field.error.replaceChildren();
  asked();
}

function build(question, widget, view) {
  const { names } = view.item;
  const field = { question, ...widget(question, () => move(1), view) };
  const clear = el("button.clear", { type: "button", tabIndex: -1, onclick: () => field.fill({}) }, "Clear");
  const prompt = el("legend", { id: `prompt-${question.name}`, dir: "auto" }, ...named(question.prompt, names));
  if (!question.required) prompt.append(el("small", {}, " optional"));
  field.error = el("p.error", { role: "alert" });
  field.box = el("fieldset", { tabIndex: -1, name: question.name },
    prompt,
    question.hint && el("p.hint", { dir: "auto" }, ...named(question.hint, names)),
    field.element,
    field.error,
    !question.required && clear,
  );
  field.box.addEventListener("focusin", () => markCurrent(field));
  for (const type of ["input", "click"]) field.box.addEventListener(type, () => changed(field));
  return field;
}

export function show(questions, widgets, view) {
  fields = questions.map((question, index) => build(question, widgets[index], view));
  byId("questions").replaceChildren(...fields.map(({ box }) => box));
  for (const field of fields) field.fill(view.answer ?? {});
  markCurrent(asked()[0]);
}

export const entered = () => Object.assign({}, ...asked().map((field) => field.value()));

function complain(field, message, at) {
  field.error.textContent = message;
  focus(field, at);
}

/** Show the server's objection beside its question. False if it names none. */
export function reject({ field: name, detail }) {
  const field = fields.find(({ question }) => [question.name, ...question.columns].includes(name));
  if (field) complain(field, detail.replace(`${name}: `, ""));
  return Boolean(field);
}

/** The answer if it is complete; otherwise the focus goes to what is not. */
export function complete(byKeyboard) {
  const answer = entered();
  const blank = !Object.keys(answer).length;
  for (const field of asked()) {
    const needed = field.question.required || (blank && !fields.some((other) => other.question.required));
    const problem = field.value() ? field.problem?.() : needed && { message: UNANSWERED, missing: true };
    if (!problem) continue;
    // Enter part of the way through means "next", and is no mistake.
    const ahead = document.activeElement.compareDocumentPosition(problem.at ?? field.box);
    const onward = byKeyboard && problem.missing && ahead === Node.DOCUMENT_POSITION_FOLLOWING;
    return complain(field, onward ? "" : problem.message, problem.at);
  }
  return answer;
}

/** Give a key to the current question, and say whether it was used. */
export function press(key, typing) {
  const step = { arrowup: -1, arrowdown: 1 }[key];
  if (step && document.activeElement.id === "text") return false;
  if (step && document.activeElement.type !== "radio") move(step);
  else if (typing && key === "escape") current.box.focus();
  else if (typing) return false;
  else {
    const field = current;
    if (key === "backspace" || key === "delete") field.fill({});
    else if (!field.press?.(key)) return false;
    changed(field);
  }
  return true;
}

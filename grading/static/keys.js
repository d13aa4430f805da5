// The review pages' keys. An element with data-key is clicked, or focused if it is a field.
const FIELDS = "input, textarea, select";
const keysAreOff = () => localStorage.noKeys === "true";

function reach(element) {
  for (let above = element; (above = above.parentElement?.closest("details")); ) {
    if (element.parentElement !== above || !element.matches("summary")) above.open = true;
  }
  if (element.matches(FIELDS)) element.focus();
  else element.click();
}

function commentOn(place) {
  const field = document.querySelector("input[name=call], #source-line");
  if (!field) return false;
  field.value = place;
  reach(field.form.elements.text);
  return true;
}

function move(by) {
  const stops = [...document.querySelectorAll("[data-stop]")];
  const here = document.activeElement.closest("[data-stop]") ?? document.querySelector(":target");
  const next = stops[Math.max(stops.indexOf(here) + by, 0)];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "start" });
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && document.querySelector(".keys")) {
    const form = target.form ?? document.querySelector("form.card");
    form?.querySelector("button.btn-primary, button:not([name], [type])")?.click();
  } else if (key === "Escape" && target.matches(FIELDS)) {
    target.blur();
  } else if (target.matches(FIELDS) || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (keysAreOff() || event.repeat && key !== "j" && key !== "k") {
    return;
  } else if (key === "j" || key === "k") {
    move(key === "j" ? 1 : -1);
  } else {
    const element = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
    const stop = target.closest("[data-stop]");
    if (!element) return;
    if (!(key === "c" && stop && commentOn(stop.dataset.stop))) reach(element);
  }
  if (key !== "Escape") event.preventDefault();
});

addEventListener("click", ({ target }) => {
  if (target.dataset?.place) setTimeout(commentOn, 0, target.dataset.place);
});

addEventListener("change", ({ target }) => {
  if (target.id === "no-keys") localStorage.noKeys = target.checked;
  if (target.dataset.fills && target.value) {
    target.form.elements[target.dataset.fills].value = target.value;
  }
});

const offSwitch = document.querySelector("#no-keys");
if (offSwitch) offSwitch.checked = keysAreOff();

// A run that is unticked in a group stays so while its other runs are read.
const group = document.querySelector("[name=ticked]")?.form;
if (group) {
  const unticked = new Set(JSON.parse(sessionStorage[location.pathname] ?? "[]"));
  for (const key of unticked) {
    const box = group.querySelector(`[name=ticked][value="${key}"]`);
    const hidden = { type: "hidden", name: "listed", value: key };
    if (box) box.checked = false;
    else group.append(Object.assign(document.createElement("input"), hidden));
  }
  if (unticked.size) group.querySelector("[value=all]").textContent = `Save for all but ${unticked.size}`;
  group.addEventListener("change", ({ target }) => {
    if (target.name !== "ticked") return;
    unticked[target.checked ? "delete" : "add"](target.value);
    sessionStorage[location.pathname] = JSON.stringify([...unticked]);
    group.querySelector("[value=all]").textContent = "Save for those ticked";
  });
  group.addEventListener("submit", ({ submitter }) => {
    if (submitter.value === "all") delete sessionStorage[location.pathname];
  });
}

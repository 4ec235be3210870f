const form = document.getElementById("filters");
const claims = [...document.querySelectorAll(".claim")];

function filter() {
  const text = form.elements.text.value.trim().toLowerCase();
  for (const claim of claims) {
    const chosen = (key) => ["", claim.dataset[key]].includes(form.elements[key].value);
    claim.hidden = !(["paper", "verdict", "reading"].every(chosen) && claim.textContent.toLowerCase().includes(text));
  }
  form.elements.shown.value = `${claims.filter((claim) => !claim.hidden).length} shown`;
}

// A link to a claim or a notebook opens it, even if a filter had hidden it.
function openTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  if (target.hidden) {
    form.reset();
    filter();
  }
  target.open = true;
  target.scrollIntoView();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", openTarget);
addEventListener("beforeprint", () => claims.forEach((claim) => (claim.open = true)));
openTarget();

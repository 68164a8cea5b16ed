// Keeps the page's #live part up to date, without disturbing whoever is using it.

const PAUSE_MS = 1500;
const PATIENCE_MS = 8000;
const live = document.getElementById("live");
let shown = live.innerHTML;

// A name is made smaller until all of it fits, since two that are cut could look the same.
function fitNames() {
  for (const name of live.querySelectorAll(".fitted")) {
    for (let percent = 100; percent >= 30; percent -= 5) {
      name.firstElementChild.style.fontSize = `${percent}%`;
      if (name.firstElementChild.offsetHeight <= name.clientHeight) break;
    }
  }
}

function isInUse() {
  const selection = getSelection();
  return live.matches(":active") || (!selection.isCollapsed && live.contains(selection.anchorNode));
}

function show(html) {
  const focused = live.contains(document.activeElement) ? document.activeElement.id : null;
  live.innerHTML = shown = html;
  if (focused !== null) (document.getElementById(focused) ?? live).focus({ preventScroll: true });
  fitNames();
}

async function load(address, options) {
  try {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status === 403) return location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("live").innerHTML;
    if (fresh !== shown && (options || !isInUse())) show(fresh);
    document.body.classList.remove("is-offline");
  } catch {
    document.body.classList.add("is-offline");
  }
}

async function refresh() {
  await load(location.pathname);
  setTimeout(refresh, PAUSE_MS);
}

fitNames();
setTimeout(refresh, PAUSE_MS);
addEventListener("resize", fitNames);

addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  load(form.action, { method: "POST", body: new URLSearchParams(new FormData(form, event.submitter)) });
});

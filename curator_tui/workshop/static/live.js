// Keeps the page's #live part up to date.

const PAUSE_MS = 1500;
const PATIENCE_MS = 8000;
const live = document.getElementById("live");
let shown = live.innerHTML;

async function refresh() {
  try {
    const response = await fetch(location.pathname, { signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status === 403) return location.reload();
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const fresh = page.getElementById("live").innerHTML;
    // Not under a button that is being pressed.
    if (fresh !== shown && !live.matches(":active")) live.innerHTML = shown = fresh;
    document.body.classList.remove("is-offline");
  } catch {
    document.body.classList.add("is-offline");
  }
  setTimeout(refresh, PAUSE_MS);
}

setTimeout(refresh, PAUSE_MS);

addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Starts textual-serve's terminal, and brings it back when the connection goes.

const PARTINGS = { 4001: "other-tab", 4002: "ended", 4003: "removed" };
const PING_MS = 4000;
const MOST_UNANSWERED = 4;
const terminal = document.getElementById("terminal");
const cover = document.querySelector(".cover");

function fontSize() {
  const asked = Number(new URLSearchParams(location.search).get("fontsize"));
  // Enough rows for every pane, and the 120 columns that put them side by side.
  const fitting = Math.min(innerHeight / terminal.dataset.rows / 1.35, innerWidth / 124 / 0.6);
  return Math.round(Math.max(asked ? 8 : 12, Math.min(asked || fitting, 40)));
}

async function reconnect() {
  if (cover.dataset.state === "lost") return;
  cover.dataset.state = "lost";
  for (;;) {
    // Uneven waits, so that a whole room does not come back in the same instant.
    await new Promise((resolve) => setTimeout(resolve, 500 + Math.random() * 1500));
    const asking = fetch(location.pathname, { signal: AbortSignal.timeout(5000) });
    const response = await asking.catch(() => null);
    if (response && response.status < 500) return location.reload();
  }
}

function watch(socket) {
  let unanswered = 0;
  // A network that has gone does not close the socket; it only falls silent.
  const pinging = setInterval(() => {
    if (++unanswered > MOST_UNANSWERED) reconnect();
    else if (socket.readyState === socket.OPEN) socket.send(JSON.stringify(["ping", `${Date.now()}`]));
  }, PING_MS);
  socket.addEventListener("message", ({ data }) => {
    unanswered = 0;
    if (typeof data !== "string" && cover.dataset.state === "starting") {
      cover.dataset.state = "playing";
      terminal.querySelector("textarea").focus();
    }
  });
  socket.addEventListener("close", ({ code }) => {
    clearInterval(pinging);
    if (code in PARTINGS) cover.dataset.state = PARTINGS[code];
    else reconnect();
  });
}

// textual.js keeps its socket to itself.
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    watch(this);
  }
};

// Over plain HTTP a browser has no clipboard API, and the terminal needs one to copy.
navigator.clipboard ??= {
  readText: async () => "",
  writeText: async (text) => {
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("copy", fill, true);
    document.execCommand("copy");
    removeEventListener("copy", fill, true);
  },
};

// The terminal measures its font once, so the font must be there first.
const start = window.onload;
window.onload = async () => {
  await document.fonts.load("16px 'Roboto Mono'").catch(() => null);
  terminal.dataset.fontSize = fontSize();
  terminal.dataset.sessionWebsocketUrl = location.origin.replace("http", "ws") + terminal.dataset.socket;
  start();
};

// The back button can bring the page back without its socket.
addEventListener("pageshow", (event) => event.persisted && location.reload());

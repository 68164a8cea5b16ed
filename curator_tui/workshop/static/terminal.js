// Starts textual-serve's terminal on a `Link`, and gives it the keys and the clipboard of an editor.

const MOST_PASTED = 100_000;
const terminal = document.getElementById("terminal");
const cover = document.querySelector(".cover");
const notice = document.querySelector(".notice");
const link = new Link(terminal.dataset.socket);

const input = () => terminal.querySelector("textarea");
const takeKeys = () => input()?.focus();

function tell(text, keys = "") {
  notice.querySelector("p").textContent = text;
  notice.querySelector("pre").textContent = keys;
  notice.hidden = false;
}

notice.querySelector("button").addEventListener("click", () => {
  notice.hidden = true;
  takeKeys();
});

link.addEventListener("state", ({ detail: state }) => {
  if (state === cover.dataset.state) return;
  cover.dataset.state = state;
  if (state === "playing") takeKeys();
  else cover.querySelector(`.${state} a`)?.focus();
});

link.addEventListener("lost", ({ detail: keys }) => {
  const withoutEscapes = keys.replace(/\x1b(\[[0-?]*[ -/]*[@-~]|O.|.)?/g, "").replaceAll("\r", "\n");
  const typed = withoutEscapes.replace(/[\0-\x08\x0b-\x1f\x7f]/g, "");
  if (typed.trim()) tell("The last of your typing may not have arrived. It was:", typed);
});

// The cursor is drawn all the time, so the terminal must have the keys all the time.
function returnKeys() {
  const isElsewhere = notice.contains(getSelection().anchorNode) && !getSelection().isCollapsed;
  if (!isElsewhere && ["playing", "lost"].includes(cover.dataset.state)) takeKeys();
}
addEventListener("focus", returnKeys);
addEventListener("click", returnKeys);
addEventListener("auxclick", returnKeys);

// A browser pastes only on its own platform's key, so the other one has to ask for the clipboard.
let hasPasted;
function pasteIfTheBrowserDoesNot() {
  hasPasted = false;
  setTimeout(async () => {
    if (hasPasted) return;
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", await navigator.clipboard.readText().catch(() => ""));
    input().dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, 50);
}

terminal.addEventListener("paste", (event) => {
  hasPasted = true;
  const { length } = event.clipboardData.getData("text/plain");
  event.preventDefault();
  // Pasting nothing would delete the selection.
  if (length === 0 || length > MOST_PASTED) event.stopPropagation();
  if (length > MOST_PASTED) tell(`At most ${MOST_PASTED.toLocaleString("en")} characters can be pasted.`);
}, true);

// What to send for the keys with Ctrl or Cmd that the terminal would leave out.
function codeFor({ key, shiftKey }, letter) {
  if (key === "/") return "\x1f";
  if (key === "]") return "\x1d";
  if (!shiftKey || !letter || "cijr".includes(letter)) return null; // Those are the browser's.
  return letter === "z" ? "\x19" : `\x1b[${letter.charCodeAt(0)};6u`;
}

terminal.addEventListener("keydown", (event) => {
  const { key, keyCode, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (!event.isTrusted || altKey || ctrlKey === metaKey) return;
  // The key's code is a Latin letter in every layout.
  const letter = keyCode >= 65 && keyCode <= 90 ? String.fromCharCode(keyCode + 32) : "";
  const code = codeFor(event, letter);
  if (letter === "v") {
    pasteIfTheBrowserDoesNot();
  } else if (letter === "c" && !shiftKey) {
    link.type("\x03"); // The browser copies too, for text that was selected with Shift held.
  } else if (code) {
    event.preventDefault();
    link.type(code);
  } else if (metaKey && (/[a-gi-lo-prsux-z]/.test(letter) || /^(Arrow|Home|End|Back|Del)/.test(key))) {
    event.preventDefault(); // Cmd with h, m, n, q, t or w stays the system's.
    input().dispatchEvent(new KeyboardEvent("keydown", { key, keyCode, shiftKey, ctrlKey: true }));
  } else {
    return;
  }
  event.stopPropagation();
}, true);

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

// textual.js makes its socket itself, with the terminal's size in the address.
window.WebSocket = function (address) {
  link.open(Object.fromEntries(new URLSearchParams(address)));
  return link;
};

function fontSize() {
  const asked = Number(new URLSearchParams(location.search).get("fontsize"));
  // Enough rows for every pane, and the 120 columns that put them side by side.
  const fitting = Math.min(innerHeight / terminal.dataset.rows / 1.35, innerWidth / 124 / 0.6);
  return Math.round(Math.max(asked ? 8 : 12, Math.min(asked || fitting, 40)));
}

// The terminal measures its font once, so the font must be there first.
const start = window.onload;
window.onload = async () => {
  await document.fonts.load("16px 'Roboto Mono'").catch(() => null);
  terminal.dataset.fontSize = fontSize();
  terminal.dataset.sessionWebsocketUrl = "";
  start();
};

// The back button can bring the page back without its socket.
addEventListener("pageshow", (event) => event.persisted && location.reload());

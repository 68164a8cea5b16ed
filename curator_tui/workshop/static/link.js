// A socket for the terminal that reconnects by itself and loses no key.
//
// The host sends a beat twice a second. It names a stream, which is one page talking to one app,
// and counts the messages of keys that have arrived in it. Keys are held until they are counted.

const CHECK_MS = 500;
const CHECKS_TO_NOTICE = 5;
const CHECKS_TO_RETRY = 14;
const ENDINGS = { 4001: "other-tab", 4002: "ended", 4003: "removed", 4004: "no-consent" };
const FINISHED = 4005;
const RealSocket = WebSocket;

// Events: "message" as from a socket, "state" for the cover, and "lost" with keys that never came.
class Link extends EventTarget {
  constructor(path) {
    super();
    this.path = path;
    this.kept = { page: Math.random().toString(36).slice(2), stream: null, counted: 0, keys: [] };
    // A reload goes on with the same stream. A copy of the tab finds nothing stored.
    try {
      Object.assign(this.kept, JSON.parse(sessionStorage.getItem(path)));
      sessionStorage.removeItem(path);
      addEventListener("pagehide", () => sessionStorage.setItem(path, JSON.stringify(this.kept)));
    } catch {} // The browser allows no storage.
  }

  open(size) {
    this.size = size;
    this.connect();
    // Checks are counted, and not seconds, since a browser slows the timers of a hidden tab.
    this.checking = setInterval(() => {
      if (++this.silentChecks === CHECKS_TO_NOTICE && this.hasDrawn) this.announce("state", "lost");
      if (this.silentChecks >= CHECKS_TO_RETRY) this.connect();
    }, CHECK_MS);
  }

  // What textual.js calls.
  send(text) {
    const [kind, value] = JSON.parse(text);
    if (kind === "stdin") return this.type(value);
    if (kind !== "resize") return;
    this.size = value;
    if (this.isReady) this.socket.send(text);
  }

  type(keys) {
    if (!this.checking) return;
    this.kept.keys.push(keys);
    if (this.isReady) this.socket.send(JSON.stringify(["stdin", keys]));
  }

  connect() {
    const query = new URLSearchParams({ ...this.size, page: this.kept.page });
    if (this.socket) query.set("again", 1);
    this.socket?.close();
    const socket = new RealSocket(`${location.origin.replace("http", "ws")}${this.path}?${query}`);
    Object.assign(this, { socket, isReady: false, isDrawn: false, silentChecks: 0 });
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => socket === this.socket && this.receive(data);
    socket.onclose = ({ code }) => socket === this.socket && this.closed(code);
  }

  receive(data) {
    this.silentChecks = 0;
    if (typeof data === "string") {
      const [kind, value] = JSON.parse(data);
      if (kind === "beat") this.beat(value);
    } else {
      this.isDrawn = this.hasDrawn = true;
      this.dispatchEvent(new MessageEvent("message", { data }));
    }
    if (this.isDrawn) this.announce("state", "playing");
  }

  beat({ stream, keys: counted }) {
    const kept = this.kept;
    if (stream !== kept.stream) {
      // In a new app the cursor is elsewhere, so keys meant for the old one would do harm.
      if (kept.stream) this.announce("lost", kept.keys.splice(0).join(""));
      Object.assign(kept, { stream, counted: 0 });
    }
    kept.keys.splice(0, counted - kept.counted);
    kept.counted = counted;
    if (this.isReady) return;
    this.isReady = true;
    this.send(JSON.stringify(["resize", this.size]));
    for (const keys of kept.keys) this.socket.send(JSON.stringify(["stdin", keys]));
  }

  async closed(code) {
    const wasRefused = !this.isReady;
    this.isReady = false;
    if (code === FINISHED) return location.reload();
    if (code in ENDINGS) {
      this.checking = clearInterval(this.checking);
      this.kept.keys = [];
      return this.announce("state", ENDINGS[code]);
    }
    this.announce("state", "lost");
    // Uneven waits, so that a whole room does not come back in the same instant.
    this.silentChecks = CHECKS_TO_RETRY - 1 - Math.floor(Math.random() * 3);
    // A socket is not told why it was refused. If the seat has gone, the page will say so.
    const answer = wasRefused && (await fetch(this.path).catch(() => null));
    if (answer?.status === 403) location.reload();
  }

  announce(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

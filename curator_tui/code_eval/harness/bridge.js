// The JavaScript candidate and tester: `node bridge.js candidate|tester [--show-prints]`.
// A tester that is given the program runs it itself, and there is no candidate.
// Otherwise data is copied between them. Functions and iterators stay behind, and are called across.
const fs = require("fs");
const util = require("util");
const { parse, stringify } = JSON;
const isTester = process.argv[2] === "tester";
const LOAD_FAILED = 70;
const SYNTAX_ERROR = 71;
const ERRORS = { Error, RangeError, ReferenceError, SyntaxError, TypeError };
const TYPED_ARRAYS = new Map(
  Object.getOwnPropertyNames(globalThis)
    .filter((name) => /^(Big)?(Int|Uint|Float)\d+(Clamped)?Array$/.test(name))
    .map((name) => [name, globalThis[name]]),
);
const AsyncFunction = (async () => {}).constructor;
const quit = process.reallyExit.bind(process);
const { readSync, writeSync } = fs;

const lent = [];
const state = {};

function read(size) {
  const bytes = Buffer.alloc(size);
  for (let done = 0; done < size; ) done += readSync(0, bytes, done, size - done) || quit(0);
  return bytes;
}

function number(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

const framed = (...parts) => {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([number(body.length), body]);
};

function readFrame() {
  return read(read(4).readUInt32BE() || quit(0));
}

function write(frame) {
  for (let done = 0; done < frame.length; ) done += writeSync(1, frame, done);
}

function receive() {
  return parse(readFrame().toString());
}

function send(message) {
  write(framed(isTester ? ">" : "", stringify(message)));
}

// A function inside an answer is dropped: the test must not be handed its own `every` or `toJSON`.
function encode(value, mayLend) {
  const inner = (item) => encode(item, isTester);
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") return ["number", Object.is(value, -0) ? "-0" : String(value)];
  if (typeof value === "bigint") return ["bigint", String(value)];
  if (typeof value === "function" && mayLend) return ["function", lent.push(value) - 1];
  if (typeof value !== "object") return ["undefined"];
  if (Array.isArray(value)) return ["array", Array.from(value, inner)];
  if (util.types.isBoxedPrimitive(value)) return ["boxed", inner(value.valueOf())];
  if (util.types.isDate(value)) return ["date", inner(value.getTime())];
  if (util.types.isRegExp(value)) return ["regexp", [value.source, value.flags]];
  if (util.types.isMap(value)) return ["map", Array.from(value, inner)];
  if (util.types.isSet(value)) return ["set", Array.from(value, inner)];
  if (Buffer.isBuffer(value)) return ["buffer", Array.from(value)];
  if (util.types.isTypedArray(value)) {
    return ["typed", [value[Symbol.toStringTag], Array.from(value, inner)]];
  }
  if (mayLend && typeof value.next === "function" && value[Symbol.iterator]) {
    return ["iterator", lent.push(() => value.next()) - 1];
  }
  return ["object", Object.entries(value).map(inner)];
}

const DECODERS = new Map(
  Object.entries({
    undefined: () => undefined,
    number: Number,
    bigint: BigInt,
    function: remote,
    array: (items) => items.map(decodeInner),
    boxed: (inner) => Object(decodeInner(inner)),
    date: (time) => new Date(decodeInner(time)),
    regexp: ([source, flags]) => new RegExp(source, flags),
    map: (entries) => new Map(entries.map(decodeInner)),
    set: (items) => new Set(items.map(decodeInner)),
    buffer: (bytes) => Buffer.from(bytes),
    typed: ([name, items]) => TYPED_ARRAYS.get(name).from(items.map(decodeInner)),
    iterator: (next) => ({ next: remote(next), [Symbol.iterator]() { return this; } }),
    object: (entries) => Object.fromEntries(entries.map(decodeInner)),
    promise: (inner) => Promise.resolve(decode(inner)),
    rejected: ([name, message]) => Promise.reject(rebuiltError(name, message)),
  }),
);

function decode(data) {
  if (Array.isArray(data)) return DECODERS.get(data[0])(data[1]);
  return typeof data === "object" ? null : data;
}

// Checked again on arrival, since a candidate can send whatever it likes.
function decodeInner(data) {
  return isTester && ["function", "iterator"].includes(data?.[0]) && Array.isArray(data)
    ? undefined
    : decode(data);
}

function remote(target) {
  return (...given) => {
    state.asked = true;
    send(["call", target, given.map((value) => encode(value, true))]);
    let message;
    while ((message = receive())[0] === "call") send(answer(message[1], message[2]));
    const [kind, value, after] = message;
    if (kind !== "returned" && kind !== "argument") throw rebuiltError(value, after);
    const theirs = after && given.map((_, index) => decode(after[index]));
    if (theirs) given.forEach((mine, index) => writeBack(mine, theirs[index]));
    if (kind === "returned") return (state.last = decode(value));
    return (state.last = (theirs && state.keepsArguments ? theirs : given)[Number(value)]);
  };
}

function rebuiltError(name, message) {
  return (state.thrown = new (Object.hasOwn(ERRORS, name) ? ERRORS[name] : Error)(String(message)));
}

function writeBack(mine, theirs) {
  state.mutated = true;
  if (state.keepsArguments || typeof mine !== "object" || !mine || !theirs) return;
  if (util.types.isTypedArray(mine)) return mine.set(theirs);
  if (util.types.isSet(mine) || util.types.isMap(mine)) {
    mine.clear();
    for (const item of theirs) mine.add ? mine.add(item) : mine.set(...item);
    return;
  }
  if (Array.isArray(mine)) mine.length = 0;
  else for (const key of Object.keys(mine)) if (typeof mine[key] !== "function") delete mine[key];
  for (const [key, value] of Object.entries(theirs)) {
    if (Array.isArray(mine) ? /^\d+$/.test(key) : !(key in mine)) mine[key] = value;
  }
}

function answer(target, packed) {
  try {
    const given = packed.map(decode);
    const snapshot = () => given.map((value) => encode(value, false));
    const before = stringify(snapshot());
    if (!Number.isInteger(target)) throw new TypeError("no such function");
    const value = (0, lent[target])(...given);
    const changes = () => (stringify(snapshot()) === before ? null : snapshot());
    const reply = (data) => ["returned", data, changes()];
    const place = typeof value === "object" && value ? given.indexOf(value) : -1;
    if (place >= 0) return ["argument", place, changes()];
    if (isTester || !util.types.isPromise(value)) return reply(encode(value, true));
    const kept = (result) => reply(["promise", encode(result, true)]);
    const broken = (error) => reply(["rejected", failure(error).slice(1)]);
    return value.then(kept, broken).catch(failure);
  } catch (error) {
    return failure(error);
  }
}

function failure(error) {
  return ["raised", String(error?.name), String(error?.message ?? error)];
}

const describe = (error) => String(error).split("\n")[0].slice(0, 300);
const show = (value) => util.inspect(value, { breakLength: Infinity }).slice(0, 300);

function close(got, wanted) {
  if (typeof got === "number" && typeof wanted === "number" && !Number.isInteger(wanted)) {
    return Math.abs(got - wanted) <= 1e-6 * Math.max(1, Math.abs(wanted)) || Object.is(got, wanted);
  }
  if (!Array.isArray(got) || !Array.isArray(wanted)) {
    return got === wanted || util.isDeepStrictEqual(got, wanted);
  }
  return got.length === wanted.length && got.every((item, index) => close(item, wanted[index]));
}

function tryPair(candidate, [given, wanted]) {
  let expected = wanted;
  try {
    expected = Function(`return (${wanted})`)();
  } catch {} // A text that was written without its quotes.
  try {
    const got = candidate(...Function(`return [${given}]`)());
    return [close(got, expected) || got === wanted ? "passed" : "wrong answer", show(got)];
  } catch (error) {
    return ["exception", describe(error)];
  }
}

// A function of this process, whose calls are noted as `remote` notes them.
function watched(target) {
  const noted = (call) => (...parts) => {
    state.asked = true;
    try {
      return (state.last = call(...parts));
    } catch (error) {
      throw (state.thrown = error);
    }
  };
  return new Proxy(target, { apply: noted(Reflect.apply), construct: noted(Reflect.construct) });
}

async function runTest(order) {
  state.keepsArguments = order.keep_arguments;
  const local = order.source === undefined ? null : load(order, true);
  const candidate = local ? watched(local(order.name)) : remote(0);
  if (!order.test) return { trials: order.pairs.map((pair) => tryPair(candidate, pair)) };
  const fail = (error) => {
    const thrown = error !== undefined && error === state.thrown;
    const detail = thrown ? describe(error) : `got ${show(state.last)}`;
    if (error !== undefined) state.error ??= describe(error);
    state.verdict ??= { reason: thrown ? "exception" : "wrong answer", detail };
  };
  let test;
  try {
    const parameters = ["console", "require", "module", order.name];
    // `local` evaluates in the program's own scope, so that the test sees all of its names.
    test = local
      ? local(`(async (${parameters}) => {{\n${order.test}\n}})`)
      : new AsyncFunction(...parameters, `${order.prelude}\n;{\n${order.test}\n}`);
  } catch (error) {
    return { reason: "unusable", detail: describe(error) };
  }
  for (const event of ["unhandledRejection", "uncaughtException"]) {
    process.removeAllListeners(event).on(event, fail);
  }
  const assert = (holds) => holds || fail();
  await test({ ...console, assert }, require, require.main, candidate).catch(fail);
  await new Promise(setImmediate);
  // A check that waits on a timer is part of the test.
  while (process.getActiveResourcesInfo?.().includes("Timeout")) {
    await new Promise((resolve) => setTimeout(resolve));
    await new Promise(setImmediate);
  }
  const idle = state.error ?? `it never calls ${order.name}`;
  if (!state.asked) return { reason: "unusable", detail: idle };
  if (state.verdict) return state.verdict;
  return { reason: "passed", mutated: state.mutated };
}

// Gives the function under test, or else one that evaluates text in the program's scope.
function load({ source, name }, givesScope) {
  let code = SYNTAX_ERROR;
  try {
    const parameters = ["require", "module", "exports"];
    const options = { filename: "solution.js" };
    const body = `${source}\n;return ${givesScope ? `${name}.name, (text) => eval(text)` : name}`;
    const program = require("vm").compileFunction(body, parameters, options);
    code = LOAD_FAILED;
    const module = { exports: {} };
    return program(require, module, module.exports);
  } catch (error) {
    const place = code === SYNTAX_ERROR ? error.stack.split("\n\n")[0] + "\n" : "";
    writeSync(2, `${place}${describe(error)}\n`);
    quit(code);
  }
}

async function main() {
  const showsPrints = process.argv.includes("--show-prints");
  const print = (text) => Boolean(showsPrints && writeSync(2, String(text))) || true;
  const sink = { write: print, on() {}, once() {}, removeListener() {} };
  globalThis.console = new console.Console({ stdout: sink, stderr: sink, colorMode: false });
  const input = () => require("stream").Readable.from([]);
  Object.defineProperty(process, "stdin", { get: input });
  for (const name of ["stdout", "stderr"]) Object.defineProperty(process, name, { value: sink });
  // Standard input is the channel, so a demonstration that reads it gets nothing instead.
  const { readFileSync } = fs;
  const elsewhere = (file) => (file === 0 || file === "/dev/stdin" ? require("os").devNull : file);
  fs.readFileSync = (file, ...rest) => readFileSync(elsewhere(file), ...rest);
  if (isTester) return write(framed("=", stringify(await runTest(receive()))));
  lent.push(load(receive()));
  for (;;) send(await answer(...receive().slice(1)));
}

main();

// Preloaded into the CLI. It counts the calls that change the disk or start git, and makes one of them go wrong.
const childProcess = require("node:child_process");
const fs = require("node:fs");

const { SABOTAGE: how, SABOTAGE_AT: at, SABOTAGE_CALLS: names, SABOTAGE_LOG: log } = process.env;
const { appendFileSync, openSync, writeSync } = fs;
const paths = new Map();
const calls = [];

fs.openSync = (path, ...rest) => {
  const fd = openSync(path, ...rest);
  paths.set(fd, path);
  return fd;
};

for (const name of names.split(",")) {
  const owner = name === "spawn" ? childProcess : fs;
  const real = owner[name];
  owner[name] = (...args) => {
    const answering = name === "writeSync" && args[0] <= 2;
    calls.push(answering ? "answer" : `${name} ${paths.get(args[0]) ?? args[0]}`);
    const due = how === "full" ? calls.length >= Number(at) : calls.length === Number(at);
    if (answering || !due || args[0] === log) return real(...args);
    // A write that goes wrong has usually got part of the way.
    if (name === "writeSync" && calls.length === Number(at))
      writeSync(args[0], args[1], args[2], args[3] >> 1, args[4]);
    if (how === "kill") process.kill(process.pid, "SIGKILL");
    const code = how === "full" ? "ENOSPC" : "EIO";
    throw Object.assign(new Error(`${code}: sabotaged, ${name}`), { code, syscall: name });
  };
}

if (log) process.on("exit", () => appendFileSync(log, calls.join("\n")));

// Preloaded into the CLI. After each call that can change the disk, it notes what did change among the team's files.
// It looks instead of interpreting the call, so it needs no model of what each call does.
const fs = require("node:fs");
const { join, relative } = require("node:path");

const { RECORDER_FOLDER: folder } = process.env;
const root = process.cwd();
const CHANGING = /^(open|write|writev|writeFile|appendFile|copyFile|f?truncate|rename|link|unlink|mkdir|rm|rmdir)Sync$/;
const SYNCING = /^f(data)?syncSync$/;
const ONLY = { "": [".pi", ".git"], ".git": ["Teamwork"] };
const steps = [];
const looks = new Map();
const folderOf = new Map();
let looking = false;

function look(step, path = "") {
  const stat = fs.statSync(join(root, path));
  const id = stat.isDirectory() ? `/${path}` : stat.ino;
  const names = stat.isDirectory() && fs.readdirSync(join(root, path));
  if (names) {
    folderOf.set(stat.ino, id);
    const kept = names.filter((name) => ONLY[path]?.includes(name) ?? name !== "Locks");
    const entries = Object.fromEntries(kept.map((name) => [name, look(step, join(path, name))]));
    if (looks.get(id) !== JSON.stringify(entries)) step.folders[id] = entries;
    looks.set(id, JSON.stringify(entries));
    return id;
  }
  // A second name keeps the system from giving the file's number to another.
  if (!looks.has(id) && !fs.existsSync(join(folder, `${id}`))) fs.linkSync(join(root, path), join(folder, `${id}`));
  const now = `${stat.size} ${stat.mtimeMs}`;
  if (looks.get(id) !== now || step.wrote?.id === id) step.files[id] = fs.readFileSync(join(root, path), "base64");
  looks.set(id, now);
  return id;
}

function note(call, more) {
  looking = true;
  const step = { call, folders: {}, files: {}, ...more };
  look(step);
  if (more || Object.keys({ ...step.folders, ...step.files }).length > 0) steps.push(step);
  looking = false;
}

function idOf(fd) {
  const stat = fs.fstatSync(fd);
  return stat.isDirectory() ? folderOf.get(stat.ino) : stat.ino;
}

for (const name of Object.keys(fs).filter((each) => CHANGING.test(each) || SYNCING.test(each))) {
  const real = fs[name];
  fs[name] = (...args) => {
    if (looking || (name === "openSync" && args[1] === "r")) return real(...args);
    const [target, , , , position] = args;
    let result;
    try {
      result = real(...args);
    } catch (error) {
      if (SYNCING.test(name)) note(name, { failed: idOf(target) });
      throw error;
    }
    if (SYNCING.test(name)) note(name, { synced: idOf(target) });
    else if (name !== "writeSync") note(`${name} ${typeof target === "string" ? relative(root, target) : ""}`);
    else if (target > 2) note(name, { wrote: { id: idOf(target), from: position, to: position + result } });
    return result;
  };
}

note("start");
process.on("exit", () => {
  note("exit");
  looking = true;
  fs.writeFileSync(join(folder, "steps.json"), JSON.stringify(steps));
});

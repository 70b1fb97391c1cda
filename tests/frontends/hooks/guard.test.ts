import { join } from "node:path";
import fc from "fast-check";
import { quote } from "shell-quote";
import { beforeAll, expect, test } from "vitest";
import { guardCall } from "../../../engine/frontends/hooks/guard.ts";
import { callsIn } from "../../../engine/frontends/hooks/shell.ts";
import { locateProject } from "../../../engine/system/git/locate.ts";
import { type Project, repository } from "../../support/project.ts";

const LEDGER = ".pi/Teamwork/Teams/Shop/Ledger.jsonl";
let project: Project;
let worktree: string;

beforeAll(() => {
  project = repository({ files: { "src/a.js": "" } });
  worktree = join(project.folder, "lane");
  project.git("worktree", "add", "-q", worktree);
  project.git("init", "-q", join(project.folder, "scratch"));
});

/** Only judges the text; nothing is run. */
function refusalOf(command, cwd = project.root) {
  const scene = { project: locateProject(cwd), home: project.home };
  return callsIn(command, cwd, project.home)
    .map((call) => guardCall(call, scene))
    .find(Boolean);
}

test.each([
  ["git push --force origin main", "forced push"],
  ["git push --force-with-lease", "forced push"],
  ["git push origin +main", "forced push"],
  ["git push -uf origin x", "forced push"],
  ["git push", "teamwork ship"],
  ["git add -A", "git add -- <files>"],
  ["git add .", "shared"],
  ["git add --all -- .", "shared"],
  ["git add -u", "shared"],
  ['git commit -am "x"', "shared"],
  ["git commit -n --all -m x", "shared"],
  ["git reset --hard HEAD~1", "git reset --keep"],
  ["git clean -fd", "teamwork clean"],
  ["git clean -x -d --force .", "teamwork clean"],
  ["git checkout -- .", "git restore -- <file>"],
  ["git checkout -f main", "discards"],
  ["git restore .", "discards"],
  ["git restore -SW :/", "discards"],
  ...["/", "/*", "~", '"$HOME"', ".", "./*", "*", "..", ".git", ".pi", "src/..", "../lane", "$PWD", "/usr"].map(
    (path) => [`rm -rf ${path}`, "whole checkout"],
  ),
  ["rm -r -f .pi/Teamwork/Teams/Shop", "whole checkout"],
  [`echo x >> ${LEDGER}`, "ledger restore"],
  [`echo x | tee -a ${LEDGER}`, "ledger"],
  [`sed -i 1d ${LEDGER}`, "ledger"],
  [`: > ${LEDGER}`, "ledger"],
  ["cp /tmp/Ledger.jsonl .pi/Teamwork/Teams/Shop/", "ledger"],
  ["cd .pi/Teamwork/Teams/Shop && truncate -s 0 Ledger.jsonl", "ledger"],
  ["npm test && git reset --hard", "reset"],
  ["true; git reset --hard", "reset"],
  ["echo it # isn't\ngit reset --hard", "reset"],
  ["yes | git clean -fd 2>/dev/null", "clean"],
  ["bash -lc 'cd src && git reset --hard'", "reset"],
  ["env -u A B=1 /usr/bin/git -c a=b reset --hard", "reset"],
  ["sudo timeout 5 git reset --hard", "reset"],
  ["if true; then git reset --hard; fi", "reset"],
  ["echo $(git reset --hard)", "reset"],
  ["echo `git reset --hard`", "reset"],
  ["sh <<EOF\ngit reset --hard\nEOF", "reset"],
  ['grep "<<EOF" f\ngit push\ncat <<EOF\nx\nEOF', "ship"],
  ["echo $((1 << 2)) $(( (1 << 2) + 1 ))\ngit push\n2", "ship"],
  [`echo \${name// /_} \${a:-b c}; git push`, "ship"],
  [`rm -rf "\${HOME}"`, "whole checkout"],
  [`echo "$(echo "it's")"; git push`, "ship"],
  ["(cd ../lane && true); git add -A", "shared"],
])("refuses %j", (command, hint) => {
  expect(refusalOf(command)).toContain(hint);
});

test.each([
  "git status && git diff | head",
  "git add src/a.js && git commit -m 'git add -A; git reset --hard'",
  "git add -A src",
  'git commit -m "-a"',
  'git commit -m"add a"',
  "git commit --amend --no-edit -unormal",
  "git commit --allow-empty -m x",
  `git commit -m "$(cat <<'EOF'\nIt's "done"\ngit push --force\nEOF\n)"`,
  "cat > notes.md <<EOF\nrm -rf /\nEOF\nls",
  "cat <<A <<B\nx\nA\ngit push\nB",
  "cat <<'END.TXT'\ngit push\nEND.TXT",
  "cat <<-EOF\na\r\ngit push\n\tEOF",
  "true;# a; git push",
  'cd "$WORKTREE" && git add -A',
  "git push --dry-run",
  "git stash push -- src/a.js",
  "git reset --soft HEAD~1",
  "git clean -nd",
  "git clean -fd build",
  "git checkout -b feature",
  "git checkout -- src/a.js",
  "git restore --staged .",
  "git log --grep 'reset --hard'",
  "git -C ../scratch reset --hard",
  "cd ../lane && git add -A && git commit -am x",
  "rm -rf node_modules dist/* /tmp/build-1 src/*.tmp",
  'rm -rf "$SCRATCH/out" "$dir"',
  "rm -rf .pi/Teamwork/Teams/Shop/Runtime",
  "echo 'rm -rf /' # git push -f",
  `grep T-0001 ${LEDGER} > found.txt 2>&1`,
  `sed -n 1p ${LEDGER}; wc -l < ${LEDGER}; cp ${LEDGER} /tmp/copy`,
])("allows %j", (command) => {
  expect(refusalOf(command)).toBeUndefined();
});

test("a worktree may sweep its own files, and not the shared checkout's", () => {
  expect(refusalOf("git add -A && git commit -am x", worktree)).toBeUndefined();
  expect(refusalOf(`git -C ${project.root} add -A`, worktree)).toContain("shared");
  expect(refusalOf("git reset --hard", worktree)).toContain("destroys");
});

test("quoted text is never taken for a command, and hides none that follows", () => {
  const piece = fc.constantFrom("git reset --hard", "rm -rf /", ";", "&&", "\n", "'", '"', "#", " ", "\\", "`", "(");
  const text = fc.array(piece, { minLength: 1 }).map((pieces) => quote([pieces.join("")]));
  fc.assert(
    fc.property(text, (word) => {
      expect(refusalOf(`echo ${word}`)).toBeUndefined();
      expect(refusalOf(`echo ${word}\ngit push`)).toContain("teamwork ship");
    }),
    { seed: 5, numRuns: 500 },
  );
});

test("any text gives calls, and a here-document hides its text and nothing after it", () => {
  const pieces = `$ { } ( ) \${ $( $(( $' ' " \\ \` < << <<< > & | ; # - a EOF sh eval cd`.split(" ");
  const text = fc.array(fc.constantFrom(...pieces, " ", "\n", "\r", "rm -rf /")).map((each) => each.join(""));
  fc.assert(
    fc.property(text, (body) => {
      expect(callsIn(body, project.root, project.home)).toBeInstanceOf(Array);
      const document = `cat <<'END'\n${body}\nEND\n`;
      for (const script of [document, `git commit -m "$(${document})"\n`]) {
        expect(refusalOf(script)).toBeUndefined();
        expect(refusalOf(`${script}git push`)).toContain("teamwork ship");
      }
    }),
    { seed: 5, numRuns: 500 },
  );
});

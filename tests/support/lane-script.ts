/** What each kind of run does unless a test says otherwise: one criterion, one task, one file, and every proof. */
const USUAL = {
  plan: `teamwork gates add test --command 'test -e .git'
teamwork criteria add "It is there" --owner developer --check "test \\$(ls T-*.txt | wc -l) -gt $(git ls-tree --name-only main | grep -c '^T-')"
teamwork task add developer "Make it"`,
  work: "deliver",
  review: "pass",
  fix: "prove",
};

/** The part of a lane's script that does its work. `check` is the command that `prove` registers as each layer's test. */
export function laneScript(lanes, check) {
  const cases = Object.entries({ ...USUAL, ...lanes }).map(([work, body]) => `${work}) ${body}\n;;`);
  return `deliver() { echo "$task" > "$task.txt"; submit; }
submit() { teamwork selfcheck --commit --note Done. --test "\${1:-test -e .git}"; }
pass() { teamwork review --result pass --evidence "\${1:-test -e .git}"; }
prove() { printf '%s\\n' "$packet" | sed -n 's/^ *\\(teamwork \\(tests add\\|tests run\\|criteria verify\\) .*\\)/\\1/p' | sed 's/<command>/${check}/' | sh; }
case $TEAMWORK_WORK in\n${cases.join("\n")}\nesac\n`;
}

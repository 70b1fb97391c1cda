# yaml-language-server: $schema=../../references/Workflow.schema.json
name: feature
description: Goal, plan, build, check against the baseline, ship, then a retrospective that the person scores
vars:
  goal: # required: what the feature is
  # guided: pauses after the plan and before shipping. ship: only before shipping. auto: only for the score.
  mode: guided
  ship: "" # a command to ship with, in place of `teamwork ship`
  # The run fills these in.
  plan: ""
  changes: ""
  failureClass: none # or baseline, plan, build, regression, ship, declined
  score: ""
env:
  # What `verify` and `ship` need in order to reach a shared ledger and the remote.
  allow: [TEAMWORK_STORE, PGPASSWORD, SSH_AUTH_SOCK, SSH_ASKPASS, GIT_SSH_COMMAND, GIT_ASKPASS]
iterationBound: 3
initialState: goal
terminalStates: [done]
failureStates: [failed]
states:
  - id: goal
    onEnter:
      - kind: shell
        options:
          command: case "$mode" in guided | ship | auto) ;; *) echo "mode is guided, ship or auto"; exit 1 ;; esac
      - { kind: note, options: { message: "Goal: ${vars.goal}" } }

  # A base that is green before the work makes any later failure the feature's own.
  - id: baseline
    onEnter: [{ kind: gates, options: { against: base } }]

  - id: plan
    onEnter:
      - kind: agent
        saveAs: plan
        options:
          role: architect
          title: "Plan: ${vars.goal}"
          report: true
          input: |
            ${vars.goal}

            Write the plan: what will be true when this is done, the design, the tests that will show it, and the risks.
            One developer will build it from your plan, so add no task and write no code.
  - id: revise
    onEnter:
      - kind: agent
        saveAs: plan
        options:
          role: architect
          title: "Revise the plan: ${vars.goal}"
          report: true
          reads: ["${vars.plan}"]
          input: |
            ${vars.goal}

            The person has sent back the plan in ${vars.plan}. Write all of it again, and add no task.
            Their reason: ${vars.changes}

            If they gave none, hand the task back to ask for it.
  - id: planned
  - id: approve-plan
    onEnter:
      - kind: human
        saveReasonAs: changes
        options:
          question: 'Build this as planned? To change the plan, answer "revise: <what to change>". ${vars.goal}'
          reads: ["${vars.plan}"]
          choices: [build, revise, stop]

  - id: build
    onEnter:
      - kind: agent
        options:
          role: developer
          title: "feat: ${vars.goal}" # the type that it lands with, which `bug` would make a fix
          bug: true # its tests must be seen to fail without the code
          reads: ["${vars.plan}"]
          input: |
            ${vars.goal}

            Follow the plan in ${vars.plan}. Write the tests first and see them fail, then write the code.

  - id: check
    onEnter:
      - { kind: gates, options: { against: base } }
      - { kind: shell, options: { command: node "$TEAMWORK_CLI" verify } }
  - id: checked
  - id: repair
    onEnter:
      - kind: agent
        options:
          role: developer
          title: "Restore the baseline after: ${vars.goal}"
          input: |
            A gate, a criterion or a registered test fails on the base. `teamwork workflow trace ${runId}` names it.
            Fix the cause. Do not weaken the check.

  - id: approve-ship
    onEnter:
      [{ kind: human, options: { question: "Every check passes. Ship it? ${vars.goal}", choices: [ship, stop] } }]
  - id: approved
  - id: ship
    onEnter: [{ kind: ship, options: { ifRemote: true } }]
  - id: ship-by-command
    onEnter: [{ kind: shell, options: { command: 'sh -c "$ship"' } }]

  - { id: class-baseline, onEnter: [{ kind: note, saveAs: failureClass, options: { message: baseline } }] }
  - { id: class-plan, onEnter: [{ kind: note, saveAs: failureClass, options: { message: plan } }] }
  - { id: class-build, onEnter: [{ kind: note, saveAs: failureClass, options: { message: build } }] }
  - { id: class-regression, onEnter: [{ kind: note, saveAs: failureClass, options: { message: regression } }] }
  - { id: class-ship, onEnter: [{ kind: note, saveAs: failureClass, options: { message: ship } }] }
  - { id: class-declined, onEnter: [{ kind: note, saveAs: failureClass, options: { message: declined } }] }

  - id: retrospective
    onEnter:
      - kind: human
        saveAs: score
        options:
          question: "How did this go, from 0 to 5? Failure class: ${vars.failureClass}. ${vars.goal}"
          choices: [0, 1, 2, 3, 4, 5]
          personOnly: true
      - { kind: note, options: { message: "Failure class ${vars.failureClass}, score ${vars.score} of 5" } }
  - id: done
  - id: failed

transitions:
  - { from: goal, to: baseline }
  - { from: baseline, to: plan, guard: action-ok }
  - { from: baseline, to: class-baseline }

  - { from: plan, to: planned, guard: action-ok }
  - { from: plan, to: class-plan }
  - { from: planned, to: approve-plan, guard: { kind: shell, options: { command: test "$mode" = guided } } }
  - { from: planned, to: build }
  - { from: approve-plan, to: build, guard: { kind: choice, options: { choice: build } } }
  - { from: approve-plan, to: class-declined, guard: { kind: choice, options: { choice: stop } } }
  - { from: approve-plan, to: revise, guard: { kind: shell, options: { command: test "$iteration" -lt 3 } } }
  - { from: approve-plan, to: class-plan }
  - { from: revise, to: planned, guard: action-ok }
  - { from: revise, to: class-plan }

  - { from: build, to: check, guard: action-ok }
  - { from: build, to: class-build }
  - { from: check, to: checked, guard: action-ok }
  - { from: check, to: repair, guard: { kind: shell, options: { command: test "$iteration" -lt 3 } } }
  - { from: check, to: class-regression }
  - { from: repair, to: check, guard: action-ok }
  - { from: repair, to: class-regression }

  - { from: checked, to: approve-ship, guard: { kind: shell, options: { command: test "$mode" != auto } } }
  - { from: checked, to: approved }
  - { from: approve-ship, to: approved, guard: { kind: choice, options: { choice: ship } } }
  - { from: approve-ship, to: class-declined }
  - { from: approved, to: ship, guard: { kind: shell, options: { command: test -z "$ship" } } }
  - { from: approved, to: ship-by-command }
  - { from: ship-by-command, to: retrospective, guard: action-ok }
  - { from: ship-by-command, to: class-ship }
  - { from: ship, to: retrospective, guard: action-ok }
  - { from: ship, to: class-ship }

  - { from: class-baseline, to: retrospective }
  - { from: class-plan, to: retrospective }
  - { from: class-build, to: retrospective }
  - { from: class-regression, to: retrospective }
  - { from: class-ship, to: retrospective }
  - { from: class-declined, to: retrospective }
  - { from: retrospective, to: done, guard: { kind: shell, options: { command: test "$failureClass" = none } } }
  - { from: retrospective, to: failed }

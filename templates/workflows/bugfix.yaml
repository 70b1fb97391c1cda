# yaml-language-server: $schema=../../references/Workflow.schema.json
name: bugfix
description: Reproduce a bug with a failing test, repair it, then pass the gates
vars:
  bug: # required: what goes wrong, and how to see it
iterationBound: 4
initialState: fix
terminalStates: [done]
states:
  - id: fix
    onEnter:
      - kind: agent
        options:
          role: developer
          title: ${vars.bug}
          priority: P1
          # The task cannot reach review until the engine has seen one command fail before the fix and pass after it.
          bug: true
          input: |
            ${vars.bug}

            First reproduce it with a test that fails for this reason. Then repair the cause, and keep the test.
          accept:
            - The new test fails for the reported reason, not for some other
            - The cause is repaired, not only this one symptom
  - id: gates
    onEnter: [{ kind: gates, options: { against: base } }]
  - id: repair
    onEnter:
      - kind: agent
        options:
          role: developer
          title: "Make the gates pass after the fix: ${vars.bug}"
          priority: P1
          input: |
            The gates fail on the base (repair ${iteration}). `teamwork workflow trace ${runId}` names the failed runs.
            Fix the cause. Do not weaken a test or a gate.
  - id: done
    onEnter: [{ kind: note, options: { message: "Reproduced and fixed: ${vars.bug}" } }]
transitions:
  - { from: fix, to: gates }
  - { from: gates, to: done, guard: { kind: action-ok } }
  - { from: gates, to: repair, guard: { kind: shell, options: { command: test "$iteration" -lt 4 } } } # three repairs
  - { from: repair, to: gates }

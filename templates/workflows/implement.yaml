# yaml-language-server: $schema=../../references/Workflow.schema.json
name: implement
description: Tests seen failing, then the code, then the gates, with bounded repair
vars:
  goal: # required: what to build
iterationBound: 4
initialState: build
terminalStates: [done]
states:
  - id: build
    onEnter:
      - kind: agent
        options:
          role: developer
          title: "feat: ${vars.goal}" # the type that it lands with, which `bug` would make a fix
          # The task cannot reach review until the engine has seen its tests fail without the code and pass with it.
          bug: true
          input: |
            ${vars.goal}

            Write the tests first and see them fail. Then write the code that makes them pass.
  - id: gates
    onEnter: [{ kind: gates, options: { against: base } }]
  - id: repair
    onEnter:
      - kind: agent
        options:
          role: developer
          title: "Make the gates pass after: ${vars.goal}"
          input: |
            The gates fail on the base (repair ${iteration}). `teamwork workflow trace ${runId}` names the failed runs.
            Fix the cause. Do not weaken a test or a gate.
  - id: done
    onEnter: [{ kind: note, options: { message: "Landed, and the gates pass: ${vars.goal}" } }]
transitions:
  - { from: build, to: gates }
  - { from: gates, to: done, guard: { kind: action-ok } }
  - { from: gates, to: repair, guard: { kind: shell, options: { command: test "$iteration" -lt 4 } } } # three repairs
  - { from: repair, to: gates }

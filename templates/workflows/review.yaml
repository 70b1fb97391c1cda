# yaml-language-server: $schema=../../references/Workflow.schema.json
name: review
description: Two different reviewers study a subject apart, then their findings are weighed together
kind: transition-flow
vars:
  subject: the last five commits on the base
  first: "" # these three take the tasks' ids
  second: ""
  weighed: ""
initialNode: study
terminalNodes: [done]
nodes:
  - id: study
    type: parallel
    actions:
      - kind: agent
        saveAs: first
        options:
          role: reviewer
          distinct: true
          report: true
          # Otherwise each would have to review the other's report, and neither would be independent.
          noReview: true
          title: "Review for correctness and safety: ${vars.subject}"
          input: |
            Review ${vars.subject} for wrong results, lost data, races and unsafe handling of input.
            Do not read any other reviewer's report. Give each finding a severity and a way to reproduce it.
      - kind: agent
        saveAs: second
        options:
          role: reviewer
          distinct: true
          report: true
          noReview: true
          title: "Review for design and tests: ${vars.subject}"
          input: |
            Review ${vars.subject} for needless complexity, unclear interfaces and behaviour that no test holds.
            Do not read any other reviewer's report. Give each finding a severity and its place in the code.
  - id: weigh
    type: action
    action:
      kind: agent
      saveAs: weighed
      options:
        role: architect
        report: true
        reads: ["${vars.first}", "${vars.second}"]
        title: "Weigh the reviews of ${vars.subject}"
        input: |
          Two reviewers have reported on ${vars.subject}. Check each of their findings against the code.
          List those that hold, the gravest first, each with its place and its remedy; then those that you set aside, and why.
          Add no task and fix nothing: the person reads your list, and decides what is done.
  - id: done
    action:
      kind: note
      options:
        message: "Reviewed in ${vars.first} and ${vars.second}. For the findings: teamwork task show ${vars.weighed}"
edges:
  - { from: study, to: weigh }
  - { from: weigh, to: done }

# yaml-language-server: $schema=../../references/Workflow.schema.json
name: review
description: Two different reviewers study a subject apart, then their findings are weighed together
kind: transition-flow
vars:
  subject: the latest changes on the base
  first: "" # these two take the reviewers' task ids
  second: ""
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
          # Otherwise each would have to review the other's report, and neither would be independent.
          noReview: true
          title: "Review for correctness and safety: ${vars.subject}"
          input: |
            Review ${vars.subject} for wrong results, lost data, races and unsafe handling of input.
            Do not read any other reviewer's report. Give each finding a severity and a way to reproduce it,
            and submit your report with `teamwork selfcheck --artifact`.
      - kind: agent
        saveAs: second
        options:
          role: reviewer
          distinct: true
          noReview: true
          title: "Review for design and tests: ${vars.subject}"
          input: |
            Review ${vars.subject} for needless complexity, unclear interfaces and behaviour that no test holds.
            Do not read any other reviewer's report. Give each finding a severity and its place in the code,
            and submit your report with `teamwork selfcheck --artifact`.
  - id: weigh
    type: action
    action:
      kind: agent
      options:
        role: architect
        title: "Weigh the reviews of ${vars.subject}"
        input: |
          Read the reports of ${vars.first} and ${vars.second}. In `teamwork trace <task> --json`, `keptAt` is where each
          lies within the team's folder, under .pi/Teamwork/Teams. Check each finding.
          Add a task for each one that holds, and submit a list of what was kept and what was set aside, and why.
  - id: done
    action: { kind: note, options: { message: "Reviewed in ${vars.first} and ${vars.second}: ${vars.subject}" } }
edges:
  - { from: study, to: weigh }
  - { from: weigh, to: done }

import { BY_NAME, script } from "../../agents/supervisor/scripted.ts";
import { reply, shopOnGithub } from "./host.ts";

export const REPO = "/repos/acme/shop";
export const by = (login) => ({ user: { login }, author_association: "OWNER" });

/** A stand-in for GitHub that keeps one pull request and its line comments. `lose` names writes whose answer is lost once. */
export async function hub(lose = []) {
  const { project, host } = await shopOnGithub({}, { agents: "ceo,developer,reviewer" });
  const state = { pulls: [], comments: [] };
  const answer = (name, body) =>
    lose.includes(name) && lose.splice(lose.indexOf(name), 1) ? reply(502) : reply(201, body);
  Object.assign(host.routes, {
    [`GET ${REPO}/branches/main`]: { protected: true },
    [`GET ${REPO}/pulls`]: ({ query }) => state.pulls.filter((pull) => pull.state === query.state),
    [`POST ${REPO}/pulls`]: ({ body }) => {
      state.pulls.push({
        ...body,
        head: { ref: body.head, sha: "" },
        number: 1,
        html_url: "pull/1",
        state: "open",
        merged: false,
      });
      return answer("open", state.pulls[0]);
    },
    [`GET ${REPO}/pulls/1`]: () => state.pulls[0],
    [`PATCH ${REPO}/pulls/1`]: ({ body }) => Object.assign(state.pulls[0], body),
    [`GET ${REPO}/pulls/1/reviews`]: [],
    [`GET ${REPO}/issues/1/comments`]: [],
    [`GET ${REPO}/pulls/1/comments`]: () => state.comments,
    [`POST ${REPO}/pulls/1/comments/1/replies`]: ({ body }) =>
      answer("reply", state.comments.push({ ...body, id: 90, in_reply_to_id: 1, path: "cart", ...by("peer") })),
    [`GET ${REPO}/collaborators/peer/permission`]: { permission: "write" },
    [`GET ${REPO}/collaborators/stranger/permission`]: { permission: "read" },
  });
  return { project: script(project, BY_NAME), host, state };
}

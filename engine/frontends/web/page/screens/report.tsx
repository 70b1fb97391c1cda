import type { Nodes } from "mdast";
import type { ComponentChildren } from "preact";
import type { Query } from "../../data/paging.ts";
import { Empty, Heading, Loaded } from "../parts/layout.tsx";
import { Age, Prose } from "../parts/text.tsx";
import { href } from "../route.ts";
import { useView } from "../server.ts";

const TAGS = {
  paragraph: "p",
  list: "ul",
  listItem: "li",
  blockquote: "blockquote",
  strong: "strong",
  emphasis: "em",
} as const;

/** Only the forms that a report is written in become elements. A link, an image or HTML in it stays text. */
function draw(node: Nodes): ComponentChildren {
  if (node.type === "code") return <pre>{node.value}</pre>;
  if (node.type === "inlineCode") return <code>{node.value}</code>;
  if ("value" in node) return <Prose text={node.value} />;
  const children = "children" in node && node.children.map(draw);
  const Tag = node.type === "heading" ? (node.depth === 1 ? "h2" : "h3") : TAGS[node.type as keyof typeof TAGS];
  return Tag ? <Tag>{children}</Tag> : children;
}

export function Report({ query: { id = "" } }: { query: Query }) {
  const answer = useView("report", { id });
  const at = answer.data?.at;
  const about = (
    <>
      <a href={href("brief", { id })}>Brief {id}</a>
      {at && (
        <>
          {" "}
          · written <Age of={at} ago />
        </>
      )}{" "}
      · Each run that it names opens to its output.
    </>
  );
  return (
    <>
      <Heading title="Report" about={about} />
      <Loaded from={answer}>
        {({ tree, isOutdated }) => (
          <>
            {isOutdated && <p class="trouble">The brief has had more work since, and is not at STOP now.</p>}
            <article class="section report">
              {tree ? draw(tree) : <Empty text="There is no report." hint="A brief gets one when it reaches STOP." />}
            </article>
          </>
        )}
      </Loaded>
    </>
  );
}

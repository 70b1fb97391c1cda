import { render } from "preact";
import { Frame } from "./frame.tsx";
import { followChanges } from "./server.ts";

render(<Frame />, document.body);
followChanges();

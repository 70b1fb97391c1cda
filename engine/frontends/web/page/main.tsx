import { render } from "preact";
import { dropDoubleClicks, dropUnaimedClicks } from "./clicks.ts";
import { followChanges } from "./connection.ts";
import { Frame } from "./frame.tsx";
import { keepPlaces } from "./scroll.ts";

dropDoubleClicks();
dropUnaimedClicks();
keepPlaces();
render(<Frame />, document.body);
followChanges();

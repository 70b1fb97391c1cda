import { switchCommand } from "./start.ts";

switchCommand("stop", "End an instance's run, and start no more for it; its work is kept");
